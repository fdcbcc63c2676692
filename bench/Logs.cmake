add_executable(bench_stats bench_stats.cc)
lwsim_source_target(bench_stats)
target_compile_definitions(bench_stats PRIVATE
  LWSIM_PROGRAM="$<TARGET_FILE:lwsim_main>")
target_link_libraries(bench_stats PRIVATE
  lwsim absl::strings benchmark::benchmark)
add_dependencies(bench_stats lwsim_main)
if(LWSIM_SANITIZERS)
  set_target_properties(bench_stats PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
