# All that a lock, a structure or a run needs.
set(core_folders base check config formats kit locks machine native plan platform
                 report report/text run settling sim sql stats)
lwsim_sources_in(core ${core_folders})
list(REMOVE_ITEM core kit/testing.cc)
set(on_no_platform engine/access/presumed_past.cc engine/wal/wal_format.cc
                   engine/wal/wal_reader.cc)
add_library(lwsim STATIC ${core} ${on_no_platform})
lwsim_compile_folders(lwsim HOT check plan sim
                            COLD config formats machine report report/text run sql)
lwsim_precompile_headers(lwsim)
add_library(lwsim::lwsim ALIAS lwsim)
lwsim_source_target(lwsim)
if(LWSIM_SANITIZERS MATCHES thread)  # Its tests spend their time in the engine.
  target_compile_options(lwsim PRIVATE -O0)
endif()
target_include_directories(lwsim PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(lwsim
  PUBLIC absl::status absl::statusor Threads::Threads
  PRIVATE absl::flat_hash_map absl::inlined_vector absl::node_hash_map
          absl::str_format absl::strings Boost::context lwsim::pg_query ZLIB::ZLIB
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# A large frame on a fiber's stack would otherwise step over the guard, into
# another thread's stack. Older clang has the flag only for x86.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU OR CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(lwsim INTERFACE -fstack-clash-protection)
endif()

include(../cmake/Machines.cmake)
target_include_directories(lwsim PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

lwsim_sources_in(structures engine/xact engine/wal)
list(REMOVE_ITEM structures ${on_no_platform})
list(APPEND structures engine/storage/device.cc)
lwsim_sources_in(server engine engine/access engine/buffer engine/lmgr engine/storage workload)
list(REMOVE_ITEM server ${structures} ${on_no_platform})
lwsim_compile_for_platform(Native lwsim/platform.h ${structures} ${server})
lwsim_compile_for_platform(Sim lwsim/sim.h ${structures} ${server})
lwsim_compile_for_platform(Check lwsim/check_platform.h ${structures})

# The simulator is mostly short tests and jumps. Intel's cores from Skylake to Cascade
# Lake decode a jump slowly if it crosses a multiple of 32 bytes.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  foreach(target lwsim lwsim_on_sim)
    target_compile_options(${target} PRIVATE -Wa,-mbranches-within-32B-boundaries)
  endforeach()
endif()

if(LWSIM_HAS_TOOLS)
  set(tool_folders formats/reader logs report/compare report/html run/sweep
                   studies/bench studies/calibration studies/explain studies/host
                   studies/validation unmodified unpack)
  lwsim_sources_in(tools ${tool_folders})
  add_library(lwsim_tools STATIC ${tools})
  lwsim_compile_folders(lwsim_tools COLD formats/reader report/compare report/html run/sweep
                                         studies/calibration studies/explain)
  lwsim_precompile_headers(lwsim_tools)
  lwsim_source_target(lwsim_tools)
  set_target_properties(lwsim_tools PROPERTIES EXPORT_NAME tools)
  target_include_directories(lwsim_tools PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(lwsim_tools
    PUBLIC lwsim
    PRIVATE absl::flat_hash_map absl::str_format absl::strings lwsim::archive lwsim::dw
            lwsim::elf lwsim::hwloc lwsim::nlopt Boost::context ZLIB::ZLIB ${CMAKE_DL_LIBS}
            $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
  include(../cmake/Report.cmake)
  set(guest_files atomic_wait exports forms postgres_adapter postgres_prelude)
  list(TRANSFORM guest_files REPLACE .+ unmodified/guest/\\0.h)
  lwsim_embed(guest_files.inc ${guest_files})

  lwsim_sources_in(cli cli)
  add_library(lwsim_cli STATIC ${cli})
  lwsim_compile_folders(lwsim_cli COLD cli)
  if(NOT LWSIM_COMPILE_BY_FOLDER)
    lwsim_precompile_headers(lwsim_cli)
  endif()
  add_library(lwsim::cli ALIAS lwsim_cli)
  lwsim_source_target(lwsim_cli)
  set_target_properties(lwsim_cli PROPERTIES EXPORT_NAME cli)
  target_compile_definitions(lwsim_cli PRIVATE LWSIM_VERSION="${PROJECT_VERSION}")
  target_link_libraries(lwsim_cli
    PUBLIC lwsim
    PRIVATE lwsim_tools absl::str_format absl::strings $<BUILD_INTERFACE:CLI11::CLI11>)
  if(LWSIM_SANITIZERS)  # Their tests take less time than the optimiser would.
    target_compile_options(lwsim_tools PRIVATE -O0)
    target_compile_options(lwsim_cli PRIVATE -O0)
  endif()
  # The parser is large and runs once.
  set_source_files_properties(cli/main.cc PROPERTIES
    COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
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
  lwsim_compile_folders(lwsim_benchmark)
  if(NOT LWSIM_COMPILE_BY_FOLDER)
    lwsim_precompile_headers(lwsim_benchmark)
  endif()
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
