// Blocks stand in one column, in the order of the text, since that order can be the trigger.
// Forward edges run down the left and backward edges up the right, each in a lane that no other
// edge needs at the same height. That stays readable for irreducible graphs, which are the ones
// that matter.
#include "Figures.h"
#include "Svg.h"
#include "culprit/ir/Module.h"
#include "culprit/target/Target.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace culprit::report {
namespace {

constexpr size_t MostBlocks = 60, MostLines = 12, MostLetters = 88;
constexpr double Gap = 22, Lane = 12, Padding = 6;

struct Box {
  std::vector<std::pair<std::string, bool>>
      Lines; ///< The name first; each with whether it is marked.
  bool Marked = false;
  double Top = 0, Bottom = 0;
};

struct Edge {
  size_t From, To;
  unsigned Lane = 0;
  bool backward() const { return To <= From; }
  size_t first() const { return std::min(From, To); }
  size_t last() const { return std::max(From, To); }
};

Box describeBlock(const BasicBlock &Block, const std::vector<rewrite::Site> &Marked) {
  std::string Where = ir::location(Block.front());
  Box Result{{{Where.substr(Where.rfind(" %") + 1), false}}};
  std::vector<std::string> Texts;
  for (const rewrite::Site &S : Marked)
    if (S.Location == Where) {
      Result.Marked = true;
      Texts.push_back(S.Text);
    }
  size_t Index = 0;
  for (const Instruction &I : Block) {
    std::string Text = ir::describe(I);
    bool IsSite = is_contained(Texts, Text);
    if (++Index < MostLines || IsSite || I.isTerminator())
      Result.Lines.emplace_back(
          Text.size() > MostLetters ? Text.substr(0, MostLetters - 3) + "..." : Text, IsSite);
    else if (Result.Lines.back().first != "...")
      Result.Lines.emplace_back("...", false);
  }
  return Result;
}

/// Shorter edges get the inner lanes. One to the next block needs none.
std::vector<Edge> routeEdges(const Function &F) {
  DenseMap<const BasicBlock *, size_t> Number;
  for (const BasicBlock &Block : F)
    Number.try_emplace(&Block, Number.size());
  std::vector<Edge> Edges;
  for (const BasicBlock &Block : F) {
    SmallPtrSet<const BasicBlock *, 4> Seen;
    for (const BasicBlock *Next : successors(&Block))
      if (Seen.insert(Next).second)
        Edges.push_back({Number[&Block], Number[Next]});
  }
  std::ranges::sort(Edges, {},
                    [](const Edge &E) { return std::pair(E.last() - E.first(), E.first()); });
  for (Edge &E : Edges)
    if (E.To != E.From + 1)
      for (E.Lane = 1; any_of(Edges, [&](const Edge &Other) {
             return &Other != &E && Other.Lane == E.Lane && Other.backward() == E.backward() &&
                    Other.first() <= E.last() && E.first() <= Other.last();
           });)
        ++E.Lane;
  return Edges;
}

Figure draw(const Function &F, std::vector<Box> Boxes) {
  std::vector<Edge> Edges = routeEdges(F);
  std::array<unsigned, 2> Lanes{};
  for (const Edge &E : Edges)
    Lanes[E.backward()] = std::max(Lanes[E.backward()], E.Lane);
  size_t Letters = 0;
  for (const Box &B : Boxes)
    for (const auto &[Text, IsSite] : B.Lines)
      Letters = std::max(Letters, Text.size());
  double Left = Lane * (Lanes[0] + 1),
         Right = Left + Svg::LetterWidth * double(Letters) + 2 * Padding;

  Svg Picture;
  double Y = 2;
  for (Box &B : Boxes) {
    B.Top = Y;
    B.Bottom = Y + Svg::LineHeight * double(B.Lines.size()) + 2 * Padding;
    Picture.rect(Left, B.Top, Right - Left, B.Bottom - B.Top, B.Marked ? "box marked" : "box");
    for (const auto &[Text, IsSite] : B.Lines)
      Picture.text(Left + Padding, Y += Svg::LineHeight, Text,
                   IsSite                       ? "wrong"
                   : &Text == &B.Lines[0].first ? "label"
                                                : "");
    Y = B.Bottom + Gap;
  }
  for (const Edge &E : Edges) {
    const Box &From = Boxes[E.From], &To = Boxes[E.To];
    if (!E.Lane) {
      Picture.path(fmt::format("M{} {}V{}", Left + 30, From.Bottom, To.Top), "edge");
      Picture.path(fmt::format("M{} {}l-4 -7h8z", Left + 30, To.Top), "arrow");
      continue;
    }
    double Side = E.backward() ? Right : Left, Outward = E.backward() ? 1 : -1;
    Picture.path(fmt::format("M{0} {1}H{2}V{3}H{0}", Side, From.Bottom - 10,
                             Side + Outward * (Lane * E.Lane + 4), To.Top + 10),
                 "edge");
    Picture.path(fmt::format("M{} {}l{} -4v8z", Side, To.Top + 10, Outward * 7), "arrow");
  }
  return Picture.finish(Right + Lane * (Lanes[1] + 1), Y - Gap + 2,
                        fmt::format("The control flow of @{}.{}", F.getName().str(),
                                    any_of(Boxes, [](const Box &B) { return B.Marked; })
                                        ? " The blamed site is marked."
                                        : ""));
}

} // namespace

std::vector<Figure> controlFlowGraphs(const ir::Case &C, const std::vector<rewrite::Site> &Marked) {
  ir::OwnedModule M = ir::parse(C.Ir);
  std::vector<Figure> Figures;
  for (const Function &F : *M) {
    if (F.isDeclaration() || F.size() > MostBlocks)
      continue;
    std::vector<Box> Boxes;
    for (const BasicBlock &Block : F)
      Boxes.push_back(describeBlock(Block, Marked));
    if (F.use_empty() || target::isKernel(F) ||
        any_of(Boxes, [](const Box &B) { return B.Marked; }))
      Figures.push_back(draw(F, std::move(Boxes)));
  }
  return Figures;
}

} // namespace culprit::report
