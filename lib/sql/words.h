#ifndef LWSIM_SQL_WORDS_H_
#define LWSIM_SQL_WORDS_H_

#include <algorithm>
#include <string>
#include <string_view>

namespace lwsim::internal {

// Takes the first of `words`, which single spaces separate.
inline std::string_view TakeWord(std::string_view& words) {
  const std::string_view word = words.substr(0, words.find(' '));
  words.remove_prefix(std::min(word.size() + 1, words.size()));
  return word;
}

// One of `words` that ends in "*" stands for all that begin so.
inline bool IsAmong(std::string_view word, std::string_view words) {
  while (!words.empty()) {
    const std::string_view one = TakeWord(words);
    if (one.size() > 1 && one.ends_with('*')
            ? word.starts_with(one.substr(0, one.size() - 1))
            : word == one) {
      return true;
    }
  }
  return false;
}

inline std::string LowerCase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

}  // namespace lwsim::internal

#endif  // LWSIM_SQL_WORDS_H_
