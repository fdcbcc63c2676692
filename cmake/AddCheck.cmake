# lwsim_add_check(NAME name [SOURCES file...] [POSTGRES dir] [TYPE type]
#                 [INIT call] [ACQUIRE call] [RELEASE call] ... [USE target...]
#                 [CFLAGS flag...] [OPTIONS word...])
#
# Adds `lwsim check` as a CTest case. docs/unmodified.md has the arguments. Both
# the build and the installed package include this.

function(lwsim_add_check)
  set(named POSTGRES TYPE INIT DESTROY ACQUIRE RELEASE TRY_ACQUIRE ACQUIRE_SHARED
            RELEASE_SHARED TRY_ACQUIRE_SHARED LANGUAGE)
  cmake_parse_arguments(PARSE_ARGV 0 check "" "NAME;${named}" "SOURCES;USE;CFLAGS;OPTIONS")
  if(NOT check_NAME OR check_UNPARSED_ARGUMENTS OR NOT (check_SOURCES OR check_POSTGRES))
    message(FATAL_ERROR "lwsim_add_check needs NAME, and SOURCES or POSTGRES. "
                        "It does not know: ${check_UNPARSED_ARGUMENTS}")
  endif()

  set(words ${check_SOURCES} ${check_OPTIONS})
  foreach(name IN LISTS named)
    if(DEFINED check_${name})
      string(TOLOWER ${name} option)
      string(REPLACE _ - option ${option})
      list(APPEND words --${option} "${check_${name}}")
    endif()
  endforeach()
  foreach(flag IN LISTS check_CFLAGS)
    list(APPEND words "--cflag=${flag}")
  endforeach()
  foreach(target IN LISTS check_USE)
    foreach(letter_and_property I:INCLUDE_DIRECTORIES D:COMPILE_DEFINITIONS)
      string(REPLACE : ";" pair ${letter_and_property})
      list(POP_FRONT pair letter property)
      set(values "$<FILTER:$<TARGET_PROPERTY:${target},INTERFACE_${property}>,INCLUDE,.>")
      set(lead --cflag=-${letter})
      list(APPEND words "$<$<NOT:$<STREQUAL:${values},>>:${lead}$<JOIN:${values},$<SEMICOLON>${lead}>>")
    endforeach()
  endforeach()

  lwsim_find_program(program)
  add_test(NAME ${check_NAME} COMMAND ${program} check ${words} COMMAND_EXPAND_LISTS
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  foreach(variable_and_language CC:C CXX:CXX)
    string(REPLACE : ";" pair ${variable_and_language})
    list(POP_FRONT pair variable language)
    if(CMAKE_${language}_COMPILER)
      set_property(TEST ${check_NAME} APPEND PROPERTY ENVIRONMENT
                   "${variable}=${CMAKE_${language}_COMPILER}")
    endif()
  endforeach()
endfunction()

# The command, which is built here if lwsim came without its programs.
function(lwsim_find_program variable)
  if(TARGET lwsim::program)
    set(${variable} lwsim::program PARENT_SCOPE)
    return()
  elseif(NOT TARGET lwsim::cli)
    message(FATAL_ERROR "lwsim_add_check needs lwsim::cli, which was left out of this lwsim")
  elseif(NOT TARGET lwsim_checker)
    file(CONFIGURE OUTPUT lwsim_checker.cc CONTENT
         "#include <lwsim/cli.h>\nint main(int n, char** words) { return lwsim::Main(n, words); }\n")
    add_executable(lwsim_checker ${CMAKE_CURRENT_BINARY_DIR}/lwsim_checker.cc)
    target_link_libraries(lwsim_checker PRIVATE lwsim::cli)
  endif()
  set(${variable} lwsim_checker PARENT_SCOPE)
endfunction()
