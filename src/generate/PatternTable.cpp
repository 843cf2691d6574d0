#include "PatternTable.h"

namespace culprit::generate {
namespace {

using enum Feature;

constexpr PatternRow Values[] = {
    {Basic, 30, "(add|add|sub|mul|and|or|xor a b)"},
    {Basic, 24, "(add|sub|mul|mul|and|or|xor a k)"},
    {Basic, 3, "(sub k|0 a)"},
    {Basic, 14, "(shl|lshr|ashr a t|byte|top)"},
    {Basic, 6, "(shl|lshr|ashr a|a|k n)"},
    {Basic, 6, "(select (cmp a b|k) a|c|j b|c|k)"},
    {Basic, 4, "(zext|sext (cmp a b|k))"},
    {Basic, 4, "(zext|sext (trunc a))"},
    {Basic, 1, "(freeze a)"},

    {Division, 12, "(udiv|urem|sdiv|srem a d|d|p)"},
    {Division, 3, "(udiv|urem a (or b 1))"},
    {Division, 2, "(udiv|urem a (select (eq b 0) d b))"},
    {Division, 3, "(sdiv|srem a (or (lshr b s) 1))"},
    {Division, 2, "(sdiv|srem a (sub -2 (lshr b 2)))"},
    {Division, 2, "(udiv|urem a (shl 1 n))"},
    {Division, 2, "(sub a (mul (udiv|sdiv a d) d))"},
    {Division, 2, "(add|xor (udiv|sdiv a d) (urem|srem a d))"},
    {Division, 2, "(udiv|sdiv|urem|srem (mul|add|shl a t) d)"},
    {Division, 2, "(udiv|urem|sdiv|srem (lshr|ashr a s) (or (lshr b t) 1))"},
    {Division, 2, "(zext|sext (eq|ne (urem|srem a d) 0|1))"},
    {Division, 1, "(select (slt (srem a d) 0) (add (srem a d) d) (srem a d))"},

    {Intrinsics, 12, "(smin|smax|umin|umax a b|k)"},
    {Intrinsics, 5, "(abs a)"},
    {Intrinsics, 6, "(ctpop|ctlz|cttz|bswap|bitreverse a)"},
    {Intrinsics, 6, "(fshl|fshr a a|b|k c|t|k)"},
    {Intrinsics, 6, "(sadd.sat|uadd.sat|ssub.sat|usub.sat a b|k)"},
    {Intrinsics, 1, "(sshl.sat|ushl.sat a n|t)"},
    {Intrinsics, 3, "(smin|umin (smax|umax a k|0) j|mask)"},
    {Intrinsics, 3, "(smin|smax|umin|umax (smin|smax|umin|umax a b) c|a|k)"},
    {Intrinsics, 2, "(smin|smax|umin|umax (smin|smax|umin|umax a (sub 0|k a)) b)"},
    {Intrinsics, 2, "(sub (smax|umax a b) (smin|umin a b))"},
    {Intrinsics, 2, "(trunc (abs (sub (zext|sext a) (zext|sext b))))"},
    {Intrinsics, 3,
     "(trunc (smin (smax (add|sub (sext|zext a) (sext|zext b)) lmin|0) lmax|lmask))"},
    {Intrinsics, 2, "(trunc (umin|smin (smax|umax a 0|lmin) lmask|lmax))"},
    {Intrinsics, 3, "(zext|sext (smin|smax|umin|umax|sadd.sat|usub.sat a b|k))"},
    {Intrinsics, 3, "(zext|sext (abs|ctlz|cttz|ctpop|bswap|bitreverse a))"},
    {Intrinsics, 2, "(trunc (ctlz|cttz|ctpop|bswap|abs (zext|sext a)))"},
    {Intrinsics, 2, "(select (eq a 0) bits|-1|k (ctlz|cttz a))"},
    {Intrinsics, 1, "(sub|xor top (ctlz (or a 1)))"},
    {Intrinsics, 1, "(lshr|shl|and (bswap|bitreverse (shl|lshr a byte)) byte)"},

    // Bit fields.
    {Idioms, 3, "(and (lshr|ashr a t|n|byte) mask|1)"},
    {Idioms, 3, "(ashr|lshr (shl a s) s|t|r)"},
    {Idioms, 2, "(shl (lshr|ashr a s) s|t)"},
    {Idioms, 2, "(or|add|xor (and a ~mask) (and b mask))"},
    {Idioms, 2, "(or|add (shl a s) (and b mask))"},
    {Idioms, 2, "(and a (add (shl 1 n) -1))"},
    {Idioms, 1, "(and|or|xor a (shl|lshr 1|-1|min n))"},
    {Idioms, 2, "(or|xor (and a c) (and b (xor c -1)))"},
    {Idioms, 1, "(xor (and (xor a b) c|k) b)"},
    {Idioms, 3, "(and|or|xor (or|xor|and a b|k) (xor (and|and|or a|b c) -1|-1|b))"},
    {Idioms, 2, "(and|or|xor a (add|sub|xor a -1|1))"},
    {Idioms, 1, "(and|or a (sub 0 a))"},
    {Idioms, 2, "(or (and (shl a byte) ones|k) (and (lshr|ashr b|a t|byte) j|mask))"},
    {Idioms, 2, "(or|add (shl (zext|sext a) low) (zext b))"},
    {Idioms, 1, "(and (sub a ones) (xor a -1))"},
    // Rotates and funnel shifts.
    {Idioms, 3, "(or|or|add|xor (shl a s) (lshr|lshr|ashr a|b r))"},
    {Idioms, 2, "(or (shl a n) (lshr a|b (and (sub 0 n) top)))"},
    {Idioms, 2, "(trunc (lshr|ashr (or (shl (zext a) low) (zext b)) n|near))"},
    // Poison in the arm that is not chosen.
    {Idioms, 2, "(select (ult b bits) (shl|lshr|ashr a b) 0|-1|a)"},
    {Idioms, 1, "(select (eq n 0) a (or (shl a n) (lshr b (sub bits n))))"},
    {Idioms, 1, "(zext|sext (guarded (ult b bits) (cmp (shl|lshr a b) k)))"},
    // Signs, absolute values and clamps.
    {Idioms, 2, "(select (slt|sgt a 0|-1|1) (sub 0 a) a)"},
    {Idioms, 1, "(sub (xor a (ashr a top)) (ashr a top))"},
    {Idioms, 2, "(select (slt|ult|sgt|uge a b) (sub b a) (sub a b))"},
    {Idioms, 2, "(and|or|xor|add (ashr|lshr a top) b|k|a)"},
    {Idioms, 2, "(select (slt|ult|sle a k) k (select (sgt|ugt a j) j a))"},
    {Idioms, 2, "(sub (zext (sgt|ugt a b|0)) (zext (slt|ult a b|0)))"},
    {Idioms, 2, "(select (ult|ule (add a b|k) a) -1 (add a b|k))"},
    {Idioms, 2, "(select (ugt|uge|sgt a b|k) (sub a b|k) 0|a)"},
    {Idioms, 1, "(ashr (add a (lshr (ashr a top) r)) s)"},
    {Idioms, 1, "(and (add a mask) ~mask)"},
    // Carries and conditional arithmetic.
    {Idioms, 3, "(add|sub (add|sub c b) (zext|sext (ult|ule|ugt (add|sub a b) a)))"},
    {Idioms, 3, "(add|sub|and|or|xor|mul c|a (zext|sext (cmp a b|k)))"},
    {Idioms, 2, "(select (eq|ne (and a p) 0) b (or|xor|add|sub b p|k|c))"},
    {Idioms, 2, "(select (eq|ne a b|k) b|k|c (add|and|or|mul|sub a c))"},
    {Idioms, 2, "(select (cmp a b|k) 0|1|-1|p|j 0|1|-1|k)"},
    {Idioms, 2, "(add|xor|mul (select (cmp a b) k c) (select (cmp a b) j a))"},
    {Idioms, 2, "(select (cmp (zext|sext a) k) b (add (zext|sext a) c))"},
    // Products and averages.
    {Idioms, 5, "(trunc (lshr|ashr (mul (zext|sext a) (zext|sext b)) low|low|near))"},
    {Idioms, 4, "(trunc (lshr|ashr (mul (zext|sext a) k) low|near))"},
    {Idioms, 2, "(add|sub c (trunc (lshr (mul (zext|sext a) k) low)))"},
    {Idioms, 1, "(trunc (lshr|ashr (add (mul (sext|zext a) (sext|zext b)) p|c) near))"},
    {Idioms, 3, "(add|sub (mul (zext|sext a) (zext|sext b)) c|k)"},
    {Idioms, 2, "(add (mul (and a mask) (and b mask|k)) c)"},
    {Idioms, 3, "(add|sub (mul|shl a t) (mul|add a|b k))"},
    {Idioms, 1, "(mul (add|sub a b|k) (add|sub a c|j))"},
    {Idioms, 2, "(trunc (lshr|ashr (add (add (zext|sext a) (zext|sext b)) 0|1) 1))"},
    {Idioms, 1, "(add|sub (and|or a b) (lshr|ashr (xor a b) 1))"},
    // Work in one width that is seen in another.
    {Idioms, 4, "(zext|sext (add|sub|mul|and|or|xor a b|k))"},
    {Idioms, 3, "(xor|add|or b (zext|sext (shl|lshr|ashr a t|n|byte)))"},
    {Idioms, 3, "(trunc (lshr|ashr|shl (add|sub|xor (zext|sext a) b|k) t|n|near))"},
    {Idioms, 2, "(shl|lshr|ashr (zext|sext a) t|n|near)"},
};

constexpr PatternRow Comparisons[] = {
    {Basic, 20, "(cmp a b)"},
    {Basic, 14, "(slt|sgt|ult|ugt a k|0)"},
    {Basic, 16, "(eq|ne (and a 1|2|3|p) 0)"},
    {Idioms, 4, "(ult|ugt (add a k) j)"},
    {Idioms, 5, "(both|either (cmp a k|b) (cmp a|c j|b))"},
    {Idioms, 2, "(both|either (eq|ne (and a p) 0) (eq|ne (and a|b k) 0|k))"},
    {Idioms, 3, "(cmp (add|sub|mul|xor|and|or a b|k) a|j|0)"},
    {Idioms, 3, "(cmp (shl|lshr|ashr a t|n) k|b)"},
    {Idioms, 3, "(cmp (zext|sext a) k|b)"},
    {Idioms, 2, "(cmp (trunc a) k|b)"},
    {Idioms, 1, "(eq|ne (sext|zext (trunc a)) a)"},
    {Idioms, 1, "(eq|ne (and a (add a -1)) 0)"},
    {Idioms, 1, "(slt|sgt (and|or (xor a b) (xor a (add|sub a b))) 0|-1)"},
    {Intrinsics, 2, "(cmp (smin|smax|umin|umax|usub.sat a b|k) a|k|j)"},
    {Intrinsics, 1, "(cmp (ctpop|ctlz|cttz|abs a) 1|2|t)"},
    {Division, 2, "(eq|ne|slt|ugt (urem|srem|udiv|sdiv a d) 0|1|k)"},
};

} // namespace

std::span<const PatternRow> valuePatterns() { return Values; }
std::span<const PatternRow> comparisonPatterns() { return Comparisons; }

} // namespace culprit::generate
