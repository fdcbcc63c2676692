// A text as one integer. One that spells an integer is that integer, so a
// parameter needs no type. Any other holds its length and a polynomial hash,
// from which a concatenation's follow: 'user' || 5 equals 'user5'.

#ifndef LWSIM_PLAN_TEXT_DATUM_H_
#define LWSIM_PLAN_TEXT_DATUM_H_

#include <string_view>

#include "plan/expression.h"

namespace lwsim::internal {

// A longer text counts as this long, and equals only one that is built alike.
inline constexpr Datum kLongestText = 127;

Datum TextDatum(std::string_view text);

// None of these takes kNull.
Datum ConcatenateTexts(Datum left, Datum right);
Datum RepeatText(Datum text, Datum times);
Datum LengthOfText(Datum text);
// Another text, of that length. Integers below 2^53 never share one.
Datum DigestOfText(Datum text, Datum length);

}  // namespace lwsim::internal

#endif  // LWSIM_PLAN_TEXT_DATUM_H_
