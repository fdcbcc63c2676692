lwsim_sources_in(tools logs native platform report run run/calibration run/validation stats)
add_library(lwsim STATIC
  ${tools}
  check/explorer.cc
  check/trace.cc
  engine/wal_format.cc
  engine/wal_reader.cc
  kit/check_lock.cc
  kit/lock_trials.cc
  kit/platform_use.cc
  locks/designs.cc
  sim/latency_matrix.cc
  sim/latency_rows.cc
  sim/latency_table.cc
  sim/machine.cc
  sim/machine_file.cc)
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
          LibArchive::LibArchive
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# A large frame on a fiber's stack would otherwise step over the guard, into
# another thread's stack. Older clang has the flag only for x86.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU OR CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(lwsim INTERFACE -fstack-clash-protection)
endif()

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
  lwsim_sources_in(cli cli)
  add_library(lwsim_cli STATIC ${cli})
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
  lwsim_sources_in(cases kit/benchmark)
  add_library(lwsim_benchmark STATIC ${cases})
  lwsim_compile_by_folder(lwsim_benchmark kit/benchmark)
  # Alone, so that a program with a main of its own does not link it.
  set_source_files_properties(kit/benchmark/default_main.cc PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON)
  add_library(lwsim::benchmark ALIAS lwsim_benchmark)
  lwsim_source_target(lwsim_benchmark)
  set_target_properties(lwsim_benchmark PROPERTIES EXPORT_NAME benchmark)
  target_link_libraries(lwsim_benchmark PUBLIC lwsim benchmark::benchmark)
  if(NOT benchmark_VERSION)  # It was added as a subdirectory.
    get_target_property(benchmark_VERSION benchmark::benchmark VERSION)
  endif()
  if(benchmark_VERSION VERSION_LESS 1.9)
    target_compile_definitions(lwsim_benchmark PRIVATE LWSIM_BENCHMARK_AVERAGES_THREADS)
  endif()
  if(LWSIM_SANITIZERS AND LWSIM_BUILD_TESTS)  # As bench_lwlock is.
    set_target_properties(lwsim_benchmark PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endif()

# Inside another project, only what that project links is built.
if(NOT PROJECT_IS_TOP_LEVEL AND NOT LWSIM_INSTALL)
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
endif()
