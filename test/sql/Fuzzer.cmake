# The script reader's own sources as one unit, so that it builds in seconds.
# fuzz.sh builds and runs it.
if(LWSIM_BUILD_FUZZER)
  set(lib ${PROJECT_SOURCE_DIR}/lib)
  file(GLOB reader CONFIGURE_DEPENDS ${lib}/sql/script_reader*.cc)
  add_executable(script_fuzzer EXCLUDE_FROM_ALL sql/script_fuzzer.cc ${reader}
    ${lib}/base/text.cc
    ${lib}/plan/script_expression.cc
    ${lib}/plan/script_functions.cc
    ${lib}/sql/script_sampler.cc)
  lwsim_source_target(script_fuzzer)
  set(sanitize -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(script_fuzzer PRIVATE ${sanitize} -O0 -gline-tables-only)
  target_compile_definitions(script_fuzzer PRIVATE _GLIBCXX_ASSERTIONS)
  target_link_options(script_fuzzer PRIVATE ${sanitize})
  target_link_libraries(script_fuzzer PRIVATE absl::statusor absl::str_format absl::strings)
  set_target_properties(script_fuzzer PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
