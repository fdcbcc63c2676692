# How this project's own targets are compiled.

if(LWSIM_SANITIZERS)
  add_compile_options(-fsanitize=${LWSIM_SANITIZERS} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${LWSIM_SANITIZERS})
endif()

# For the library and the programs, not the tests.
function(lwsim_source_target target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/lib)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion
    -Wold-style-cast -Wnon-virtual-dtor -Woverloaded-virtual -Wformat=2
    -Wimplicit-fallthrough
    # g++ 12 sees overlaps in std::string that are not there (GCC bug 105329).
    "$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-stringop-overflow>"
    # A fused multiply-add would make seeded results depend on the compiler.
    -ffp-contract=off
    $<$<BOOL:${LWSIM_WARNINGS_AS_ERRORS}>:-Werror>)
endfunction()

# Sets `variable` to the sources in these folders, so that a new file needs no
# entry in a list.
function(lwsim_sources_in variable)
  list(TRANSFORM ARGN APPEND /*.cc)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# Compiles the target's sources in each of the `HOT` folders as one unit, so that
# their paths are inlined across files. With LWSIM_COMPILE_BY_FOLDER it does so in
# every folder, except for the units in LWSIM_COMPILE_APART. `WITH_SUBFOLDERS`
# always does so, in larger units. The `COLD` folders run once, and get less of the
# optimiser's time. None may use a lock design: the linker keeps one copy of a
# template's code, and might keep that one.
function(lwsim_compile_folders target)
  cmake_parse_arguments(PARSE_ARGV 1 folders "WITH_SUBFOLDERS" "" "HOT;COLD")
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    if(folders_WITH_SUBFOLDERS)
      string(REGEX REPLACE "/.*" "" folder ${folder})
    endif()
    string(MAKE_C_IDENTIFIER "in_${folder}" group)
    if(folder IN_LIST folders_HOT OR
       ((LWSIM_COMPILE_BY_FOLDER OR folders_WITH_SUBFOLDERS) AND
        NOT ${target}/${group} IN_LIST LWSIM_COMPILE_APART))
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
      set(source ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_${group}_cxx.cxx)
    endif()
    if(folder IN_LIST folders_COLD AND LWSIM_SANITIZERS)
      set_source_files_properties(${source} PROPERTIES COMPILE_FLAGS -O0 SKIP_PRECOMPILE_HEADERS ON)
    elseif(folder IN_LIST folders_COLD AND CMAKE_BUILD_TYPE STREQUAL Release)
      set_source_files_properties(${source} PROPERTIES COMPILE_FLAGS -O1)
    endif()
  endforeach()
endfunction()

# Most of a file's time would otherwise go on these.
function(lwsim_precompile_headers target)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <chrono> <filesystem> <functional> <map> <set> <span>
    <absl/status/statusor.h> <absl/strings/str_cat.h> <absl/strings/str_format.h>
    <absl/strings/str_join.h>)
endfunction()

# Adds `sources`, which are templates over a Platform, to the library for one
# platform. See lib/platform/instantiate.h.
function(lwsim_compile_for_platform platform header)
  string(TOLOWER "lwsim_on_${platform}" objects)
  add_library(${objects} OBJECT ${ARGN})
  lwsim_source_target(${objects})
  target_link_libraries(${objects} PRIVATE absl::statusor)
  target_compile_definitions(${objects} PRIVATE
    LWSIM_PLATFORM=::lwsim::${platform} LWSIM_PLATFORM_HEADER="${header}")
  if(NOT LWSIM_SANITIZERS)
    target_compile_options(${objects} PRIVATE $<$<CONFIG:Release>:-O3>)
  elseif(LWSIM_SANITIZERS MATCHES thread AND NOT platform STREQUAL Native)
    target_compile_options(${objects} PRIVATE -O0)  # It is linked, but cannot run.
  elseif(LWSIM_SANITIZERS MATCHES address AND NOT platform STREQUAL Sim)
    target_compile_options(${objects} PRIVATE -O0)  # Its tests are short.
  endif()
  # One unit, so that the structures are inlined into one another.
  set_target_properties(${objects} PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_sources(lwsim PRIVATE $<TARGET_OBJECTS:${objects}>)
endfunction()
