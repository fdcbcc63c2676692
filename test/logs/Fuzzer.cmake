# Only the readers' own sources, so that it builds in seconds. fuzz.sh builds and
# runs it.
option(LWSIM_BUILD_FUZZER "Add the log reader's fuzzer; needs clang" OFF)
if(LWSIM_BUILD_FUZZER)
  lwsim_sources_in(reader ../lib/logs)
  set(helpers
    base/line_reader.cc base/table_cells.cc base/text.cc base/text_file.cc
    machine/latency_rows.cc machine/latency_table.cc
    stats/histogram.cc stats/lock_ids.cc stats/lock_names.cc stats/lock_table.cc
    stats/release.cc stats/totals.cc)
  list(TRANSFORM helpers PREPEND ../lib/)
  add_executable(log_fuzzer EXCLUDE_FROM_ALL logs/log_fuzzer.cc ${reader} ${helpers})
  lwsim_source_target(log_fuzzer)
  lwsim_compile_folders(log_fuzzer)
  target_include_directories(log_fuzzer PRIVATE .)
  set(sanitize -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(log_fuzzer PRIVATE ${sanitize} -O0 -gline-tables-only)
  target_compile_definitions(log_fuzzer PRIVATE _GLIBCXX_ASSERTIONS)
  target_link_options(log_fuzzer PRIVATE ${sanitize})
  target_link_libraries(log_fuzzer PRIVATE
    absl::flat_hash_map absl::statusor absl::str_format absl::strings ZLIB::ZLIB)
endif()
