file(GLOB_RECURSE plain CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  locks/*.cc logs/*.cc native/*.cc platform/*.cc report/*.cc run/*.cc stats/*.cc)
add_library(lwsim STATIC ${plain}
  check/explorer.cc
  check/trace.cc
  engine/wal_format.cc
  engine/wal_reader.cc
  kit/check_lock.cc
  kit/lock_trials.cc
  sim/latency_matrix.cc
  sim/machine.cc
  sim/machine_file.cc)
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
include(../cmake/Report.cmake OPTIONAL)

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
set_target_properties(lwsim PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)

file(GLOB structures CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  engine/clog*.cc engine/device*.cc engine/proc_array*.cc engine/slru*.cc engine/wal_*.cc)
file(GLOB server CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  engine/*.cc workload/*.cc)
list(REMOVE_ITEM server ${structures})
list(REMOVE_ITEM structures engine/wal_format.cc engine/wal_reader.cc)
lwsim_compile_for_platform(Native lwsim/platform.h ${structures} ${server})
lwsim_compile_for_platform(Sim lwsim/sim.h ${structures} ${server})
lwsim_compile_for_platform(Check lwsim/check_platform.h ${structures})

if(TARGET CLI11::CLI11)
  file(GLOB cli CONFIGURE_DEPENDS cli/*.cc)
  add_library(lwsim_cli STATIC ${cli})
  add_library(lwsim::cli ALIAS lwsim_cli)
  lwsim_source_target(lwsim_cli)
  set_target_properties(lwsim_cli PROPERTIES EXPORT_NAME cli)
  target_compile_definitions(lwsim_cli PRIVATE LWSIM_VERSION="${PROJECT_VERSION}")
  target_link_libraries(lwsim_cli
    PUBLIC lwsim
    PRIVATE absl::str_format absl::strings $<BUILD_INTERFACE:CLI11::CLI11>)
  # The parser is large and runs once.
  set_source_files_properties(cli/main.cc PROPERTIES COMPILE_OPTIONS -O0)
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
