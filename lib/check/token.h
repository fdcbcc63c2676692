// A schedule as short text: the scenario's number and a colon, and then for
// each unusual choice, how many usual ones came before it and a letter for its
// value.

#ifndef LWSIM_LIB_CHECK_TOKEN_H_
#define LWSIM_LIB_CHECK_TOKEN_H_

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

#include "check/chooser.h"

namespace lwsim::internal::check {

struct Schedule {
  size_t scenario = 0;
  Choices choices;
};

inline std::string ToToken(const Schedule& schedule) {
  std::string token = std::to_string(schedule.scenario) + ":";
  size_t usual = 0;
  for (const uint8_t choice : schedule.choices) {
    if (choice == 0) {
      ++usual;
      continue;
    }
    if (usual > 0) token += std::to_string(std::exchange(usual, 0));
    token += static_cast<char>('a' + choice - 1);
  }
  return token;
}

inline std::optional<Schedule> FromToken(std::string_view token) {
  constexpr size_t kMostChoices = 1'000'000;
  Schedule schedule;
  const char* const end = token.data() + token.size();
  auto [at, error] = std::from_chars(token.data(), end, schedule.scenario);
  if (error != std::errc() || at == end || *at != ':') return std::nullopt;
  for (++at; at != end; ++at) {
    uint32_t usual = 0;
    at = std::from_chars(at, end, usual).ptr;
    if (at == end || *at < 'a' || *at > 'z' ||
        schedule.choices.size() + usual > kMostChoices) {
      return std::nullopt;
    }
    schedule.choices.resize(schedule.choices.size() + usual);
    schedule.choices.push_back(static_cast<uint8_t>(*at - 'a' + 1));
  }
  return schedule;
}

}  // namespace lwsim::internal::check

#endif  // LWSIM_LIB_CHECK_TOKEN_H_
