cmake_minimum_required(VERSION 3.25)
project(hopstage VERSION 0.1.0 DESCRIPTION "A server of compiler stages for hopc" LANGUAGES CXX)

option(HOPSTAGE_TESTS "Build the tests and benchmarks" OFF)
option(HOPSTAGE_FUZZ "Build the libFuzzer targets (needs clang)" OFF)
option(CMAKE_UNITY_BUILD "Compile the files of each folder together" ON)
option(HOPSTAGE_WERROR "Treat warnings as errors" OFF)
set(HOPSTAGE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O3 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# GCC 12 reports overlapping copies inside std::string's own operator+.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> $<$<BOOL:${HOPSTAGE_WERROR}>:-Werror>)
if(HOPSTAGE_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1 -DNDEBUG")
  add_compile_options(-fsanitize=${HOPSTAGE_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${HOPSTAGE_SANITIZE})
endif()
if(HOPSTAGE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

find_package(Threads REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS url)
find_package(nlohmann_json 3.11 REQUIRED)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/writer.h REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(CLI11 REQUIRED)
find_package(ZLIB REQUIRED)

set(generated ${PROJECT_BINARY_DIR}/generated)
include(schema/classes/names.cmake)
include(schema/base/embedded.cmake)

# Most of a file's compile time goes into the libraries' headers, so the files of a folder are
# compiled together. Their private names must therefore differ.
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    get_filename_component(folder ${source} DIRECTORY)
    file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${folder})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

foreach(layer schema stages server)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/server/main\\.cpp$")
  add_library(hopstage_${layer} STATIC ${sources})
  compile_by_folder(hopstage_${layer})
endforeach()

# Together these take a fifth off parsing and printing. GCC's budget for inlining is by compiled
# file, which here is a whole folder. It also moves a Node as one vector just after writing its
# halves, which stalls, and a jump table is harder to predict than a few branches.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT HOPSTAGE_SANITIZE)
  target_compile_options(hopstage_schema PRIVATE -fno-tree-slp-vectorize -fno-jump-tables
                         --param=inline-unit-growth=300 --param=large-function-growth=400
                         --param=max-inline-insns-auto=150 --param=max-inline-insns-single=400)
endif()
target_sources(hopstage_schema PRIVATE ${generated}/embedded_files.cpp)
target_compile_features(hopstage_schema PUBLIC cxx_std_20)
target_include_directories(hopstage_schema PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
                           $<BUILD_INTERFACE:${generated}> $<INSTALL_INTERFACE:include/hopstage>)
target_link_libraries(hopstage_schema PUBLIC fmt::fmt nlohmann_json::nlohmann_json Boost::headers
                      PRIVATE unistring Boost::url)
# Few commands read a rule file or Markdown, and a shared library would slow the start of them all.
target_link_libraries(hopstage_schema PRIVATE -l:libcmark-gfm-extensions.a -l:libcmark-gfm.a)
target_link_libraries(hopstage_stages PRIVATE -l:libyaml-cpp.a -l:libre2.a)
target_include_directories(hopstage_stages SYSTEM PRIVATE ${RAPIDJSON_INCLUDE_DIR})
target_link_libraries(hopstage_stages PUBLIC hopstage_schema Boost::url ZLIB::ZLIB Threads::Threads)

target_link_libraries(hopstage_server PUBLIC hopstage_stages PRIVATE spdlog::spdlog CLI11::CLI11)
target_compile_definitions(hopstage_server PRIVATE HOPSTAGE_VERSION="${PROJECT_VERSION}")
add_executable(hopstage server/main.cpp)
target_link_libraries(hopstage PRIVATE hopstage_server)

include(server/packaging.cmake)
add_subdirectory(tests)
