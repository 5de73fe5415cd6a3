# `cpack` in the build folder makes tessera_VERSION_ARCHITECTURE.deb.

set(CPACK_PACKAGE_CONTACT "The Tessera project" CACHE STRING "The Debian package's maintainer")
# dpkg-shlibdeps adds the libraries. The headers include mpi.h, and tessera-sweep is Python.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libopenmpi-dev, python3" CACHE STRING "What the Debian package needs beside libraries")

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME tessera)
set(CPACK_PACKAGE_DESCRIPTION
  "Libraries for C++, C and Fortran, a layer that serves ScaLAPACK's calls, and the commands.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS python3-matplotlib)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
include(CPack)
