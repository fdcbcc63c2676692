add_executable(lwsim_main lwsim_main.cc)
set_target_properties(lwsim_main PROPERTIES OUTPUT_NAME lwsim)
lwsim_source_target(lwsim_main)
target_link_libraries(lwsim_main PRIVATE lwsim::cli lwsim_allocator)

add_executable(bench_lwlock
  bench_lwlock.cc
  clog_cases.cc
  harness.cc
  lock_cases.cc
  pgbench_cases.cc
  proc_array_cases.cc
  simulator_cases.cc
  wal_cases.cc)
lwsim_source_target(bench_lwlock)
target_link_libraries(bench_lwlock PRIVATE
  lwsim absl::str_format benchmark::benchmark Boost::context lwsim_allocator)
