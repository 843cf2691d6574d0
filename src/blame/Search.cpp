#include "Search.h"

#include <algorithm>
#include <deque>
#include <map>
#include <numeric>
#include <optional>
#include <set>

namespace culprit::blame {

Boundary findBoundary(size_t Good, size_t Bad, const std::function<Answer(size_t)> &Ask) {
  std::set<size_t> Silent;
  auto NearestToMiddle = [&]() -> std::optional<size_t> {
    size_t Middle = std::midpoint(Good, Bad);
    for (size_t Away = 0; Middle + Away < Bad; ++Away)
      for (size_t Point : {Middle - Away, Middle + Away})
        if (Point > Good && Point < Bad && !Silent.contains(Point))
          return Point;
    return std::nullopt;
  };
  while (std::optional<size_t> Point = NearestToMiddle()) {
    Answer Said = Ask(*Point);
    if (Said == Answer::CannotTell)
      Silent.insert(*Point);
    else
      (Said == Answer::Good ? Good : Bad) = *Point;
  }
  return {Good, Bad};
}

void findChanges(size_t Count, unsigned MaxSamples, const std::function<Answer(size_t)> &Ask) {
  std::map<size_t, Answer> Known;
  auto At = [&](size_t Point) {
    return Known.contains(Point) ? Known[Point] : Known[Point] = Ask(Point);
  };
  size_t First = 0, Last = Count - 1;
  while (First < Count && At(First) == Answer::CannotTell)
    ++First;
  if (First == Count)
    return;
  while (At(Last) == Answer::CannotTell)
    --Last;
  auto Narrow = [&](size_t From, size_t To) {
    findBoundary(From, To, [&](size_t Point) {
      if (At(Point) == Answer::CannotTell)
        return Answer::CannotTell;
      return At(Point) == At(From) ? Answer::Good : Answer::Bad;
    });
  };
  if (At(First) != At(Last)) {
    Narrow(First, Last);
    return;
  }
  std::deque<std::pair<size_t, size_t>> Gaps{{First, Last}};
  for (; !Gaps.empty() && MaxSamples; Gaps.pop_front()) {
    auto [From, To] = Gaps.front();
    size_t Middle = std::midpoint(From, To);
    if (Middle == From)
      continue;
    --MaxSamples;
    if (At(Middle) != Answer::CannotTell && At(Middle) != At(First)) {
      Narrow(First, Middle);
      Narrow(Middle, Last);
      return;
    }
    Gaps.insert(Gaps.end(), {{From, Middle}, {Middle, To}});
  }
}

Subset everything(size_t Count) {
  Subset All(Count);
  std::iota(All.begin(), All.end(), 0u);
  return All;
}

Subset minimize(Subset Items, const std::function<bool(const Subset &)> &Holds,
                unsigned MaxQuestions) {
  std::set<Subset> Refused;
  auto TryWithout = [&](size_t Start, size_t Length) {
    Subset Rest = Items;
    Rest.erase(Rest.begin() + Start, Rest.begin() + std::min(Start + Length, Rest.size()));
    if (Rest.empty() || Refused.contains(Rest) || MaxQuestions == 0)
      return false;
    --MaxQuestions;
    if (!Holds(Rest)) {
      Refused.insert(std::move(Rest));
      return false;
    }
    Items = std::move(Rest);
    return true;
  };
  size_t Length = Items.size();
  for (bool Shrank = true; Shrank || Length > 1;) {
    Length = (std::min(Length, Items.size()) + 1) / 2;
    Shrank = false;
    for (size_t Start = 0; Start < Items.size();)
      if (TryWithout(Start, Length))
        Shrank = true;
      else
        Start += Length;
  }
  return Items;
}

} // namespace culprit::blame
