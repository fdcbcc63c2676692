include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/lwsim)

install(DIRECTORY include/lwsim TYPE INCLUDE)
install(TARGETS lwsim EXPORT lwsim-targets)
foreach(target lwsim_benchmark lwsim_cli lwsim_testing lwsim_tools)
  if(TARGET ${target})
    install(TARGETS ${target} EXPORT lwsim-targets)
  endif()
endforeach()
if(LWSIM_BUILD_PROGRAMS)
  install(TARGETS lwsim_main EXPORT lwsim-targets)
  install(TARGETS bench_lwlock)
endif()
install(EXPORT lwsim-targets NAMESPACE lwsim:: DESTINATION ${package_dir})

write_basic_package_version_file(lwsim-config-version.cmake
                                 COMPATIBILITY AnyNewerVersion)
install(FILES cmake/lwsim-config.cmake cmake/AddCheck.cmake cmake/ImportLibraries.cmake
              ${PROJECT_BINARY_DIR}/lwsim-config-version.cmake
        DESTINATION ${package_dir})
