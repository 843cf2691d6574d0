#include "builtins/ptx/Parser.h"

#include "culprit/support/Diagnostic.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace culprit::interp::ptx {

namespace {

constexpr unsigned MaxNesting = 64;

/// By rising precedence, as in C.
const std::initializer_list<StringRef> Operators[] = {{"|"},        {"^"},      {"&"},
                                                      {"<<", ">>"}, {"+", "-"}, {"*", "/"}};

class Parser {
public:
  explicit Parser(StringRef Text) : Rest(Text) {}

  Listing run() {
    while (!skipBlanks().empty()) {
      if (take("{")) {
        Out.Parents.push_back(std::exchange(Block, Out.Parents.size()));
      } else if (Block != 0 && take("}")) {
        Block = Out.Parents[Block];
      } else if (!take(";")) {
        statement();
      }
    }
    return std::move(Out);
  }

private:
  [[noreturn]] void fail() {
    throw unsupportedError("unsupported-operation",
                           "the PTX syntax at `" + Rest.split('\n').first.take_front(40).str() +
                               "` is not supported");
  }

  StringRef skipBlanks() {
    while (true) {
      Rest = Rest.ltrim();
      if (Rest.starts_with("//"))
        Rest = Rest.split('\n').second;
      else if (Rest.consume_front("/*"))
        Rest = Rest.split("*/").second;
      else
        return Rest;
    }
  }

  bool take(StringRef Token) {
    skipBlanks();
    return Rest.consume_front(Token);
  }

  void require(StringRef Token) {
    if (!take(Token))
      fail();
  }

  bool atName() {
    return !skipBlanks().empty() && (isAlpha(Rest[0]) || StringRef("_$%#.").contains(Rest[0]));
  }

  /// With its dots, and the `::` of a modifier such as `shared::cta`.
  StringRef name() {
    if (!atName())
      fail();
    size_t End = 1;
    while (End < Rest.size()) {
      if (Rest.substr(End).starts_with("::"))
        End += 2;
      else if (isAlnum(Rest[End]) || StringRef("_$.").contains(Rest[End]))
        ++End;
      else
        break;
    }
    StringRef Name = Rest.take_front(End);
    Rest = Rest.drop_front(End);
    return Name;
  }

  std::optional<Operand> floatLiteral() {
    StringRef Text = skipBlanks();
    uint64_t Negative = Text.consume_front("-"), Bits = 0;
    if (bool Single = Text.consume_front_insensitive("0f");
        Single || Text.consume_front_insensitive("0d")) {
      if (Text.consumeInteger(16, Bits))
        fail();
      Rest = Text;
      return Operand{.Is = Single ? Operand::Kind::Single : Operand::Kind::Double,
                     .Bits = Bits ^ Negative << (Single ? 31 : 63)};
    }
    StringRef After = Text.drop_while(isDigit);
    if (After.size() == Text.size() ||
        !(After.starts_with(".") || After.starts_with_insensitive("e")))
      return std::nullopt;
    StringRef Digits =
        Text.take_while([](char C) { return isDigit(C) || StringRef(".eE+-").contains(C); });
    double Number = 0;
    if (Digits.getAsDouble(Number))
      fail();
    Rest = Text.drop_front(Digits.size());
    return Operand{.Is = Operand::Kind::Double,
                   .Bits = std::bit_cast<uint64_t>(Number) ^ Negative << 63};
  }

  uint64_t factor(unsigned Depth) {
    if (Depth > MaxNesting)
      fail();
    if (take("-"))
      return -factor(Depth + 1);
    if (take("~"))
      return ~factor(Depth + 1);
    if (take("+"))
      return factor(Depth + 1);
    uint64_t Number = 0;
    if (take("(")) {
      Number = expression(Depth + 1);
      require(")");
    } else if (Rest.consumeInteger(0, Number)) {
      fail();
    }
    Rest.consume_front("U");
    return Number;
  }

  uint64_t apply(char Operator, uint64_t A, uint64_t B) {
    // These would depend on whether the operands count as signed.
    if ((Operator == '/' && (B == 0 || (A | B) >> 63)) || (Operator == '>' && (A >> 63 || B > 63)))
      fail();
    switch (Operator) {
    case '|':
      return A | B;
    case '^':
      return A ^ B;
    case '&':
      return A & B;
    case '<':
      return B > 63 ? 0 : A << B;
    case '>':
      return A >> B;
    case '+':
      return A + B;
    case '-':
      return A - B;
    case '*':
      return A * B;
    default:
      return A / B;
    }
  }

  uint64_t expression(unsigned Depth = 0, size_t Level = 0) {
    if (Level == std::size(Operators))
      return factor(Depth);
    uint64_t Number = expression(Depth, Level + 1);
    while (true) {
      const StringRef *Found =
          find_if(Operators[Level], [&](StringRef Each) { return take(Each); });
      if (Found == Operators[Level].end())
        return Number;
      Number = apply(Found->front(), Number, expression(Depth, Level + 1));
    }
  }

  Operand scalar() {
    bool Negated = take("!");
    if (Negated || atName())
      return {.Name = name(), .Negated = Negated};
    if (std::optional<Operand> Float = floatLiteral())
      return *Float;
    return {.Is = Operand::Kind::Integer, .Bits = expression()};
  }

  Operand operand() {
    Operand Whole;
    if (take("[")) {
      Whole = {.Is = Operand::Kind::Address, .Items = {scalar()}};
      Whole.Bits = skipBlanks().starts_with("]") ? 0 : expression();
      require("]");
    } else if (take("{")) {
      Whole.Is = Operand::Kind::List;
      do
        Whole.Items.push_back(scalar());
      while (take(","));
      require("}");
    } else if (Whole = scalar(); take("|")) {
      Whole = {.Is = Operand::Kind::Pair, .Items = {Whole, scalar()}};
    }
    return Whole;
  }

  Operand declared() {
    Operand Register{.Name = name()};
    if (take("<")) {
      Register.Bits = factor(0);
      require(">");
    }
    return Register;
  }

  void statement() {
    Statement S{.Block = Block};
    if (take("@"))
      S.Guard = scalar();
    if (take(".reg"))
      S.Is = Statement::Kind::Declaration;
    S.Name = name();
    if (S.Name == ".pragma") {
      Rest = Rest.split(';').second;
      return;
    }
    if (take(":")) {
      S.Is = Statement::Kind::Label;
    } else if (!take(";")) {
      do
        S.Operands.push_back(S.Is == Statement::Kind::Declaration ? declared() : operand());
      while (take(","));
      require(";");
    }
    Out.Statements.push_back(std::move(S));
  }

  StringRef Rest;
  Listing Out;
  unsigned Block = 0;
};

} // namespace

Listing parse(StringRef Text) { return Parser(Text).run(); }

} // namespace culprit::interp::ptx
