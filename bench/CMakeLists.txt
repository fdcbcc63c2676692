add_executable(lwsim_main lwsim_main.cc)
set_target_properties(lwsim_main PROPERTIES OUTPUT_NAME lwsim EXPORT_NAME program)
add_executable(lwsim::program ALIAS lwsim_main)
lwsim_source_target(lwsim_main)
target_link_libraries(lwsim_main PRIVATE lwsim::cli lwsim_allocator)

add_executable(bench_lwlock
  bench_lwlock.cc
  checker_cases.cc
  design_cases.cc
  lock_cases.cc
  pgbench_cases.cc
  simulator_cases.cc
  study_cases.cc)
lwsim_source_target(bench_lwlock)
lwsim_compile_folders(bench_lwlock)
target_link_libraries(bench_lwlock PRIVATE
  lwsim::benchmark lwsim_tools absl::str_format absl::synchronization Boost::context
  lwsim_allocator)
if(TARGET TBB::tbb)
  target_link_libraries(bench_lwlock PRIVATE TBB::tbb)
  target_compile_definitions(bench_lwlock PRIVATE LWSIM_HAVE_TBB)
endif()
if(LWSIM_NSYNC)
  target_link_libraries(bench_lwlock PRIVATE ${LWSIM_NSYNC})
  target_compile_definitions(bench_lwlock PRIVATE LWSIM_HAVE_NSYNC)
endif()

add_executable(bench_stats bench_stats.cc)
lwsim_source_target(bench_stats)
target_compile_definitions(bench_stats PRIVATE
  LWSIM_PROGRAM="$<TARGET_FILE:lwsim_main>")
target_link_libraries(bench_stats PRIVATE
  lwsim_tools absl::strings benchmark::benchmark)
add_dependencies(bench_stats lwsim_main)

# A sanitizer build is for the tests, and the benchmarks are slow to compile.
if(LWSIM_SANITIZERS)
  set_target_properties(bench_lwlock bench_stats PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
