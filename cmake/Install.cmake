# What `cmake --install` and CPack put under a prefix. Its parts find each other by relative paths, so it can be moved.
set(python_directory lib/python3/dist-packages)  # Debian's Python looks there if the prefix is /usr.

# `packages` is for the shell, in which $here is the script's own directory.
function(write_report_command path packages)
  configure_file("${PROJECT_SOURCE_DIR}/cmake/pherosweep-report.in" "${path}" @ONLY USE_SOURCE_PERMISSIONS)
endfunction()
file(REAL_PATH "${PROJECT_BINARY_DIR}" build_directory)
file(REAL_PATH "${PROJECT_SOURCE_DIR}/analysis" analysis_directory)
file(RELATIVE_PATH to_analysis "${build_directory}" "${analysis_directory}")
write_report_command("${PROJECT_BINARY_DIR}/pherosweep-report" "$here/${to_analysis}")
write_report_command("${PROJECT_BINARY_DIR}/to_install/pherosweep-report" "$here/../${python_directory}")

# The program keeps the paths of the libraries that it was linked with, such as a module's or conda's.
set_target_properties(pherosweep PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS pherosweep DESTINATION bin)
install(PROGRAMS "${PROJECT_BINARY_DIR}/to_install/pherosweep-report" DESTINATION bin)
install(DIRECTORY analysis/pherosweep DESTINATION ${python_directory} PATTERN __pycache__ EXCLUDE)
install(DIRECTORY sweeps slurm DESTINATION share/pherosweep USE_SOURCE_PERMISSIONS)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md DESTINATION share/doc/pherosweep)
install(DIRECTORY docs DESTINATION share/doc/pherosweep)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_VENDOR "The pherosweep authors")
set(CPACK_PACKAGE_CONTACT "${CPACK_PACKAGE_VENDOR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "openmpi-bin, python3-h5py, python3-jinja2, python3-matplotlib (>= 3.6), python3-pandas, python3-scipy")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS python3-xarray)
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
