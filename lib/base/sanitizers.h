// Which sanitizer is in use, whichever the compiler.

#ifndef LWSIM_LIB_BASE_SANITIZERS_H_
#define LWSIM_LIB_BASE_SANITIZERS_H_

#ifdef __has_feature
#define LWSIM_HAS_FEATURE(feature) __has_feature(feature)
#else
#define LWSIM_HAS_FEATURE(feature) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || LWSIM_HAS_FEATURE(address_sanitizer)
#define LWSIM_ADDRESS_SANITIZER
#endif
#if defined(__SANITIZE_THREAD__) || LWSIM_HAS_FEATURE(thread_sanitizer)
#define LWSIM_THREAD_SANITIZER
#endif

#endif  // LWSIM_LIB_BASE_SANITIZERS_H_
