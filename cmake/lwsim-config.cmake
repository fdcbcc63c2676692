include(CMakeFindDependencyMacro)

find_dependency(Threads)
find_dependency(absl)
find_dependency(Boost CONFIG COMPONENTS context)
find_dependency(ZLIB)
include(${CMAKE_CURRENT_LIST_DIR}/ImportLibraries.cmake)
if(NOT TARGET lwsim::pg_query)
  set(lwsim_FOUND FALSE)
  set(lwsim_NOT_FOUND_MESSAGE "lwsim needs libpg_query 15 (Debian's libpg-query-dev)")
  return()
endif()
# Only for those who link lwsim::benchmark or lwsim::testing.
find_package(benchmark QUIET)
find_package(GTest QUIET)

include(${CMAKE_CURRENT_LIST_DIR}/lwsim-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/AddCheck.cmake)
