include(CMakeFindDependencyMacro)

find_dependency(Threads)
find_dependency(absl)
find_dependency(Boost CONFIG COMPONENTS context)
find_dependency(ZLIB)
include(${CMAKE_CURRENT_LIST_DIR}/ImportLibraries.cmake)
# Only for those who link lwsim::benchmark or lwsim::testing.
find_package(benchmark QUIET)
find_package(GTest QUIET)

include(${CMAKE_CURRENT_LIST_DIR}/lwsim-targets.cmake)
