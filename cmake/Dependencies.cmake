# Everything comes from system packages; cmake/packages.txt names Debian's.

find_package(Threads REQUIRED)
find_package(absl REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS context)
find_package(ZLIB REQUIRED)
find_package(nlohmann_json 3 REQUIRED)

if(LWSIM_BUILD_PROGRAMS OR LWSIM_BUILD_TESTS)
  find_package(CLI11 2 REQUIRED)
  # The programs' allocator. A sanitizer brings its own.
  add_library(lwsim_allocator INTERFACE)
  if(NOT LWSIM_SANITIZERS)
    find_library(LWSIM_JEMALLOC jemalloc REQUIRED)
    # Nothing need call it by name, so the linker must be told to keep it.
    target_link_libraries(lwsim_allocator INTERFACE
      -Wl,--push-state,--no-as-needed ${LWSIM_JEMALLOC} -Wl,--pop-state)
    target_compile_definitions(lwsim_allocator INTERFACE LWSIM_HAVE_JEMALLOC)
  endif()
else()
  find_package(CLI11 2 QUIET)
endif()

if(LWSIM_BUILD_PROGRAMS)
  find_package(benchmark REQUIRED)
endif()
if(LWSIM_BUILD_TESTS)
  find_package(GTest REQUIRED)
endif()
