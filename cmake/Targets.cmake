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
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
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

# Compiles the target's sources in each of these folders as one unit, since most
# of a file's time goes on its headers. Their private names must not clash.
function(lwsim_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    if(folder IN_LIST ARGN)
      string(MAKE_C_IDENTIFIER ${folder} group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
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
  target_compile_options(${objects} PRIVATE $<$<CONFIG:Release>:-O3>)
  # One unit, so that the structures are inlined into one another.
  set_target_properties(${objects} PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_sources(lwsim PRIVATE $<TARGET_OBJECTS:${objects}>)
endfunction()
