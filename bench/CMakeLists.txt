add_executable(lwsim_main lwsim_main.cc)
set_target_properties(lwsim_main PROPERTIES OUTPUT_NAME lwsim)
lwsim_source_target(lwsim_main)
target_link_libraries(lwsim_main PRIVATE lwsim::cli lwsim_allocator)
