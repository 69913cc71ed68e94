# What every target of ours is compiled with. gputally_options adds the sanitizers, which a
# library that other programs load must do without.
add_library(gputally_language INTERFACE)
target_compile_features(gputally_language INTERFACE cxx_std_20)
target_include_directories(gputally_language INTERFACE
  ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})
target_compile_options(gputally_language INTERFACE
  $<$<PLATFORM_ID:Linux>:-ffunction-sections$<SEMICOLON>-fdata-sections$<SEMICOLON>-fno-plt>
  -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wno-missing-field-initializers
  # GCC 12 raises these two falsely inside std::string and std::optional.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict$<SEMICOLON>-Wno-maybe-uninitialized>
  $<$<BOOL:${GPUTALLY_WARNINGS_AS_ERRORS}>:-Werror>)
if(WIN32)
  target_compile_definitions(gputally_language INTERFACE _WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN)
endif()
add_library(gputally_options INTERFACE)
target_link_libraries(gputally_options INTERFACE gputally_language)
if(GPUTALLY_SANITIZERS)
  target_compile_options(gputally_options INTERFACE
    -g1 -fsanitize=${GPUTALLY_SANITIZERS} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS
    -fno-sanitize=vptr) # this check opens a pipe, so it fails falsely when no descriptor is left
  target_link_options(gputally_options INTERFACE -fsanitize=${GPUTALLY_SANITIZERS})
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# gputally_library(folder [SELDOM_RUN] SOURCES file... [USES library...]) makes the target
# gputally_<the folder's last name>. Code that seldom runs is kept small, since it counts toward RSS
# all the same.
function(gputally_library folder)
  cmake_parse_arguments(ARG "SELDOM_RUN" "" "SOURCES;USES" ${ARGN})
  cmake_path(GET folder FILENAME name)
  list(TRANSFORM ARG_SOURCES PREPEND ${folder}/)
  add_library(gputally_${name} STATIC ${ARG_SOURCES})
  target_link_libraries(gputally_${name} PUBLIC gputally_options ${ARG_USES})
  set_target_properties(gputally_${name} PROPERTIES CXX_VISIBILITY_PRESET hidden)
  if(ARG_SELDOM_RUN)
    target_compile_options(gputally_${name} PRIVATE $<$<CONFIG:Release>:-Os>)
  endif()
endfunction()
