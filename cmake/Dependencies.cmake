# Everything comes from system packages; cmake/packages.txt names Debian's.

find_package(Threads REQUIRED)
find_package(absl REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS context)
find_package(ZLIB REQUIRED)
include(${CMAKE_CURRENT_LIST_DIR}/ImportLibraries.cmake)
if(NOT TARGET lwsim::pg_query)
  message(FATAL_ERROR "libpg_query was not found; cmake/packages.txt names Debian's packages")
endif()
find_package(nlohmann_json 3 REQUIRED)
find_file(LWSIM_CHART_JS chart.min.js PATH_SUFFIXES share/javascript/chart.js
          DOC "Chart.js 3, which reports embed")

if(LWSIM_BUILD_PROGRAMS OR LWSIM_BUILD_TESTS)
  find_package(CLI11 2 REQUIRED)
  # The programs' allocator. A sanitizer brings its own.
  add_library(lwsim_allocator INTERFACE)
  if(NOT LWSIM_SANITIZERS)
    find_library(LWSIM_JEMALLOC jemalloc REQUIRED)
    # Nothing need call it by name, so the linker must be told to keep it.
    target_link_libraries(lwsim_allocator INTERFACE
      -Wl,--push-state,--no-as-needed ${LWSIM_JEMALLOC} -Wl,--pop-state)
  endif()
else()
  find_package(CLI11 2 QUIET)
endif()

set(LWSIM_HAS_TOOLS ON)
foreach(needed CLI11::CLI11 lwsim::archive lwsim::dw lwsim::elf lwsim::hwloc lwsim::nlopt)
  if(TARGET ${needed})
    continue()
  elseif(LWSIM_BUILD_PROGRAMS OR LWSIM_BUILD_TESTS)
    message(FATAL_ERROR "${needed} was not found; cmake/packages.txt names Debian's packages")
  endif()
  message(STATUS "lwsim::cli is left out, since ${needed} was not found")
  set(LWSIM_HAS_TOOLS OFF)
endforeach()

# Each of the two kits exists if its framework does.
if(LWSIM_BUILD_PROGRAMS)
  find_package(benchmark REQUIRED)
  find_package(TBB QUIET)
  find_library(LWSIM_NSYNC nsync_cpp)
elseif(NOT TARGET benchmark::benchmark)
  find_package(benchmark QUIET GLOBAL)
endif()
if(LWSIM_BUILD_TESTS)
  find_package(GTest REQUIRED)
elseif(NOT TARGET GTest::gtest_main)
  find_package(GTest QUIET GLOBAL)
endif()
