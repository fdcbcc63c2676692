# The reader's own sources as one unit, so that it builds in seconds. fuzz.sh
# builds and runs it.
option(LWSIM_BUILD_FUZZER "Add the log reader's fuzzer; needs clang" OFF)
if(LWSIM_BUILD_FUZZER)
  set(lib ${PROJECT_SOURCE_DIR}/lib)
  file(GLOB reader CONFIGURE_DEPENDS ${lib}/logs/*.cc)
  add_executable(log_fuzzer EXCLUDE_FROM_ALL logs/log_fuzzer.cc ${reader}
    ${lib}/base/line_reader.cc
    ${lib}/base/table_cells.cc
    ${lib}/base/text.cc
    ${lib}/base/text_file.cc
    ${lib}/machine/latency_rows.cc
    ${lib}/machine/latency_table.cc
    ${lib}/stats/lock_table.cc
    ${lib}/stats/histogram.cc
    ${lib}/stats/lock_ids.cc
    ${lib}/stats/lock_names.cc
    ${lib}/stats/release.cc
    ${lib}/stats/totals.cc)
  lwsim_source_target(log_fuzzer)
  target_include_directories(log_fuzzer PRIVATE .)
  set(sanitize -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(log_fuzzer PRIVATE ${sanitize} -O0 -gline-tables-only)
  target_compile_definitions(log_fuzzer PRIVATE _GLIBCXX_ASSERTIONS)
  target_link_options(log_fuzzer PRIVATE ${sanitize})
  target_link_libraries(log_fuzzer PRIVATE
    absl::flat_hash_map absl::statusor absl::str_format absl::strings
    ZLIB::ZLIB)
  set_target_properties(log_fuzzer PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
