# The libraries for a cross build: the header-only ones as installed, the others from source.
set(sources ${GPUTALLY_CROSS_SOURCES})

add_library(gputally_headers INTERFACE)
target_include_directories(gputally_headers SYSTEM INTERFACE ${sources}/include)
target_compile_definitions(gputally_headers INTERFACE FMT_HEADER_ONLY SPDLOG_FMT_EXTERNAL)
foreach(name IN ITEMS CLI11::CLI11 fmt::fmt spdlog::spdlog_header_only tomlplusplus::tomlplusplus)
  add_library(${name} ALIAS gputally_headers)
endforeach()

foreach(part IN ITEMS ENABLE_PULL ENABLE_PUSH ENABLE_COMPRESSION ENABLE_TESTING GENERATE_PKGCONFIG
                      USE_THIRDPARTY_LIBRARIES)
  set(${part} OFF CACHE BOOL "")
endforeach()
add_subdirectory(${sources}/prometheus-cpp prometheus-cpp EXCLUDE_FROM_ALL)
set_target_properties(core PROPERTIES CXX_STANDARD 17)

# ISA-L's plain C, which needs no assembler.
set(files crc/crc64_base.c crc/crc_base.c crc/crc_base_aliases.c)
foreach(name IN ITEMS adler32_base encode_df flatten_ll huff_codes hufftables_c igzip igzip_base igzip_base_aliases
                      igzip_icf_base igzip_icf_body igzip_inflate proc_heap_base)
  list(APPEND files igzip/${name}.c)
endforeach()
list(TRANSFORM files PREPEND ${sources}/libisal/)
add_library(gputally_libisal STATIC ${files})
target_include_directories(gputally_libisal PRIVATE ${sources}/libisal/include)
target_link_libraries(gputally_libisal PUBLIC gputally_headers)

file(GLOB files ${sources}/libplist/src/*.c ${sources}/libplist/libcnary/node*.c)
add_library(gputally_libplist STATIC ${files})
target_include_directories(gputally_libplist SYSTEM PUBLIC ${sources}/libplist/include
                           PRIVATE ${sources}/libplist/src ${sources}/libplist/libcnary/include)
if(APPLE)
  target_compile_definitions(gputally_libplist PRIVATE HAVE_GMTIME_R HAVE_LOCALTIME_R HAVE_MEMMEM)
endif()

foreach(library IN ITEMS core gputally_libisal gputally_libplist)
  target_compile_options(${library} PRIVATE -w)
  set_target_properties(${library} PROPERTIES UNITY_BUILD OFF)
endforeach()
