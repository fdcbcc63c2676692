#ifndef LWSIM_LIB_PLATFORM_READ_BATCH_H_
#define LWSIM_LIB_PLATFORM_READ_BATCH_H_

#include <cstddef>
#include <cstring>

#include "lwsim/platform.h"

namespace lwsim::internal {

// Whether others may write what a loop reads. A line that changes before the
// loads ahead of it retire is loaded anew, so such misses do not overlap.
enum class Fields : bool { kChanging, kStable };

// For a loop that reads many Plain or Racy fields. Get(field) means what
// field.get() does. A simulated core may overlap the loads, and the host spends
// less time on them:
//
//   ReadBatch<P> reads;
//   for (auto& link : links) sum += reads.Get(rows[reads.Get(link, 1)].size);
//
// While a batch lives, its thread must make no other use of the platform.
// `stream` is a constant from 0 to 3. Give each array that the loop walks its
// own, since only a stream's latest line is remembered.
template <Platform P>
class ReadBatch {
 public:
  explicit ReadBatch(Fields /*fields*/ = Fields::kChanging) {}

  template <class Field>
  [[gnu::always_inline]] auto Get(const Field& field, size_t stream = 0) {
    return GetIf(true, field, stream);
  }

  // Unless `condition` holds, it reads nothing and returns zero. The field must
  // exist either way.
  template <class Field>
  [[gnu::always_inline]] auto GetIf(bool condition, const Field& field,
                                    size_t /*stream*/ = 0) {
    return condition ? field.get() : decltype(field.get()){};
  }
};

template <Platform P>
requires requires { typename P::ReadBatch; }
class ReadBatch<P> {
 public:
  [[gnu::always_inline]] explicit ReadBatch(Fields fields = Fields::kChanging)
      : batch_(fields == Fields::kStable) {}

  template <class Field>
  [[gnu::always_inline]] auto Get(const Field& field, size_t stream = 0) {
    return GetIf(true, field, stream);
  }

  template <class Field>
  [[gnu::always_inline]] auto GetIf(bool condition, const Field& field,
                                    size_t stream = 0) {
    using Value = decltype(field.get());
    static_assert(sizeof(Value) == sizeof(Field) && sizeof(Value) <= 8);
    batch_.Note(&field, stream, condition);
    Value value;
    std::memcpy(static_cast<void*>(&value), &field, sizeof(value));
    return condition ? value : Value{};
  }

 private:
  typename P::ReadBatch batch_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_PLATFORM_READ_BATCH_H_
