# These need the program itself, and are skipped without Chromium or GNU parallel.
if(LWSIM_BUILD_PROGRAMS AND NOT LWSIM_SANITIZERS)
  function(lwsim_script_test name script)
    add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script}
                                  $<TARGET_FILE:lwsim_main>)
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
  endfunction()
  lwsim_script_test(Report.IsDrawnInChromium report/browser_test.sh)
  lwsim_script_test(Sweep.SurvivesAKillAndAFullDisk cli/resume_test.sh)
  lwsim_script_test(Sweep.GivesTheSameResultsThroughGnuParallel cli/parallel_test.sh)
endif()
