# A toolchain for Linux on CMAKE_SYSTEM_PROCESSOR that links the C++ library in. The C library is the
# compiler's: glibc 2.17 with conda-forge's, and the build machine's with GPUTALLY_VENDOR set to nothing.
set(CMAKE_SYSTEM_NAME Linux)
set(GPUTALLY_VENDOR -conda CACHE STRING "The middle of the compiler's name")
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CMAKE_SYSTEM_PROCESSOR GPUTALLY_VENDOR)
set(CMAKE_C_COMPILER ${CMAKE_SYSTEM_PROCESSOR}${GPUTALLY_VENDOR}-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER ${CMAKE_SYSTEM_PROCESSOR}${GPUTALLY_VENDOR}-linux-gnu-g++)
set(CMAKE_C_FLAGS_INIT "-fstack-protector-strong -D_FORTIFY_SOURCE=2")
set(CMAKE_CXX_FLAGS_INIT ${CMAKE_C_FLAGS_INIT})
set(linked_in "-static-libstdc++ -Wl,--exclude-libs,ALL,--gc-sections,-z,relro,-z,now,-z,noexecstack")
set(CMAKE_EXE_LINKER_FLAGS_INIT "${linked_in} -static-libgcc -pie")
set(CMAKE_MODULE_LINKER_FLAGS_INIT "${linked_in} -static-libgcc")
# Exceptions pass from the session library to its program, so the two must share libgcc_s.
set(CMAKE_SHARED_LINKER_FLAGS_INIT ${linked_in})
