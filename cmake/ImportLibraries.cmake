# Makes lwsim::NAME for each C library that is installed. Both the build and the
# installed package use it. lwsim::lwsim needs only libpg_query; the rest are
# the command's.

function(lwsim_import name header)
  find_library(LWSIM_${name}_LIBRARY NAMES ${ARGN})
  find_path(LWSIM_${name}_HEADERS ${header})
  if(LWSIM_${name}_LIBRARY AND LWSIM_${name}_HEADERS AND NOT TARGET lwsim::${name})
    add_library(lwsim::${name} UNKNOWN IMPORTED GLOBAL)
    set_target_properties(lwsim::${name} PROPERTIES
      IMPORTED_LOCATION ${LWSIM_${name}_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${LWSIM_${name}_HEADERS})
  endif()
endfunction()

lwsim_import(archive archive.h archive)
lwsim_import(dw elfutils/libdw.h dw)
lwsim_import(elf gelf.h elf)
lwsim_import(hwloc hwloc.h hwloc)
lwsim_import(nlopt nlopt.h nlopt nlopt_cxx)
lwsim_import(pg_query pg_query.h pg_query)
