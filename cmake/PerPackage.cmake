# cpack reads this for each kind of package. A tarball does not write to /etc.
if(NOT CPACK_GENERATOR STREQUAL TGZ)
  list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build_folder)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS ${build_folder} gputally etc /)
endif()
