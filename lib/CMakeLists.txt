add_library(lwsim STATIC
  check/explorer.cc
  check/trace.cc
  engine/wal_format.cc
  engine/wal_reader.cc
  kit/check_lock.cc
  kit/lock_trials.cc
  locks/designs.cc
  logs/headings.cc
  logs/id_namer.cc
  logs/log_reader.cc
  logs/log_run.cc
  logs/pgbench_output.cc
  logs/scanner.cc
  logs/sums.cc
  logs/syntax.cc
  logs/tally.cc
  logs/tally_rows.cc
  logs/transactions.cc
  native/host.cc
  native/memory.cc
  native/probes.cc
  native/threads.cc
  native/waiting.cc
  platform/failure.cc
  platform/line_reader.cc
  platform/reservation.cc
  platform/text.cc
  platform/text_file.cc
  report/breakdown_charts.cc
  report/cases.cc
  report/chart.cc
  report/chart_layout.cc
  report/chrome_trace.cc
  report/compare.cc
  report/compare_change.cc
  report/compare_sides.cc
  report/compare_words.cc
  report/csv.cc
  report/fit_range.cc
  report/html.cc
  report/json.cc
  report/json_reader.cc
  report/pgbench_log.cc
  report/sweep_summary.cc
  report/text.cc
  report/text_of_log.cc
  report/text_table.cc
  report/throughput_charts.cc
  report/timeline_charts.cc
  run/calibration/fit_study.cc
  run/calibration/measure_host.cc
  run/calibration/search.cc
  run/command_line.cc
  run/options.cc
  run/row_waits.cc
  run/run.cc
  run/setting_rules.cc
  run/settings.cc
  run/sweep.cc
  run/sweep_file.cc
  run/sweep_progress.cc
  run/units.cc
  run/validation/arc.cc
  run/validation/haas_2011.cc
  run/validation/haas_2012.cc
  run/validation/host_grid.cc
  run/validation/lane.cc
  run/validation/published.cc
  run/validation/real_server.cc
  run/validation/validation.cc
  run/versions.cc
  sim/latency_matrix.cc
  sim/machine.cc
  sim/machine_file.cc
  stats/catalog.cc
  stats/counter_table.cc
  stats/dialect.cc
  stats/histogram.cc
  stats/lock_ids.cc
  stats/lock_names.cc
  stats/lock_stats.cc
  stats/release.cc
  stats/result.cc
  stats/run_trace.cc
  stats/timeline_recorder.cc
  stats/totals.cc)
lwsim_compile_by_folder(lwsim logs platform report run run/calibration run/validation stats)
add_library(lwsim::lwsim ALIAS lwsim)
lwsim_source_target(lwsim)
target_include_directories(lwsim PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(lwsim
  PUBLIC absl::status absl::statusor Threads::Threads
  PRIVATE absl::flat_hash_map absl::inlined_vector absl::node_hash_map
          absl::str_format absl::strings Boost::context ZLIB::ZLIB
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

lwsim_embed(built_in_machines.inc
  sim/machines/opteron-32.json
  sim/machines/epyc-2.json
  sim/machines/xeon-64.json
  sim/machines/epyc-96.json
  sim/machines/graviton-64.json
  sim/machines/smp-4.json)
target_include_directories(lwsim PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
include(../cmake/Report.cmake)

# Each of these is one unit, so that its hot path is inlined across the files.
set(simulator
  sim/arena.cc
  sim/caches.cc
  sim/cores.cc
  sim/platform.cc
  sim/scheduling.cc
  sim/simulation.cc
  sim/watchdog.cc)
set(checker
  check/chooser.cc
  check/execution.cc
  check/memory_model.cc
  check/operations.cc
  check/platform.cc)
target_sources(lwsim PRIVATE ${simulator} ${checker})
set_source_files_properties(${checker} PROPERTIES UNITY_GROUP checker)
set_source_files_properties(${simulator} PROPERTIES UNITY_GROUP simulator)

set(structures
  engine/clog.cc
  engine/device.cc
  engine/proc_array.cc
  engine/slru.cc
  engine/wal_buffer.cc
  engine/wal_parallel_insert.cc
  engine/wal_writer.cc)
set(server
  engine/backend.cc
  engine/buffer_pool.cc
  engine/heap.cc
  engine/heap_prune.cc
  engine/heap_update.cc
  engine/index.cc
  engine/kernel_cache.cc
  engine/lock_manager.cc
  engine/server.cc
  engine/table.cc
  engine/visibility.cc
  workload/driver.cc
  workload/self_check.cc
  workload/session.cc)
lwsim_compile_for_platform(Native lwsim/platform.h ${structures} ${server})
lwsim_compile_for_platform(Sim lwsim/sim.h ${structures} ${server})
lwsim_compile_for_platform(Check lwsim/check_platform.h ${structures})

if(TARGET CLI11::CLI11)
  add_library(lwsim_cli STATIC
    cli/calibrate_command.cc
    cli/compare_command.cc
    cli/latency_log.cc
    cli/list_command.cc
    cli/log_arguments.cc
    cli/main.cc
    cli/report_command.cc
    cli/run_arguments.cc
    cli/run_command.cc
    cli/stats_command.cc
    cli/sweep_arguments.cc
    cli/sweep_command.cc
    cli/sweep_session.cc
    cli/terminal.cc
    cli/trace_file.cc
    cli/validate_command.cc)
  lwsim_compile_by_folder(lwsim_cli cli)
  add_library(lwsim::cli ALIAS lwsim_cli)
  lwsim_source_target(lwsim_cli)
  set_target_properties(lwsim_cli PROPERTIES EXPORT_NAME cli)
  target_compile_definitions(lwsim_cli PRIVATE LWSIM_VERSION="${PROJECT_VERSION}")
  target_link_libraries(lwsim_cli
    PUBLIC lwsim
    PRIVATE absl::str_format absl::strings $<BUILD_INTERFACE:CLI11::CLI11>)
  # The parser is large and runs once.
  set_source_files_properties(cli/main.cc PROPERTIES
    COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)
endif()

if(TARGET GTest::gtest_main)
  add_library(lwsim_testing STATIC kit/testing.cc)
  add_library(lwsim::testing ALIAS lwsim_testing)
  lwsim_source_target(lwsim_testing)
  set_target_properties(lwsim_testing PROPERTIES EXPORT_NAME testing)
  target_link_libraries(lwsim_testing PUBLIC lwsim GTest::gtest_main GTest::gtest)
endif()

if(TARGET benchmark::benchmark)
  add_library(lwsim_benchmark STATIC
    kit/benchmark/benchmark_main.cc
    kit/benchmark/cases.cc
    kit/benchmark/clog_cases.cc
    kit/benchmark/default_main.cc
    kit/benchmark/flags.cc
    kit/benchmark/harness.cc
    kit/benchmark/proc_array_cases.cc
    kit/benchmark/wal_cases.cc)
  lwsim_compile_by_folder(lwsim_benchmark kit/benchmark)
  # Alone, so that a program with a main of its own does not link it.
  set_source_files_properties(kit/benchmark/default_main.cc PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON)
  add_library(lwsim::benchmark ALIAS lwsim_benchmark)
  lwsim_source_target(lwsim_benchmark)
  set_target_properties(lwsim_benchmark PROPERTIES EXPORT_NAME benchmark)
  target_link_libraries(lwsim_benchmark PUBLIC lwsim benchmark::benchmark)
  if(LWSIM_SANITIZERS AND LWSIM_BUILD_TESTS)  # As bench_lwlock is.
    set_target_properties(lwsim_benchmark PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endif()

# Inside another project, only what that project links is built.
if(NOT PROJECT_IS_TOP_LEVEL AND NOT LWSIM_INSTALL)
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
endif()
