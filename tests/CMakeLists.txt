if(HOPSTAGE_TESTS)
  find_package(doctest REQUIRED)
  find_package(simdjson REQUIRED)

  file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp support/*.cpp)
  add_executable(hopstage_tests ${sources})
  target_link_libraries(hopstage_tests PRIVATE hopstage_server doctest::doctest)
  compile_by_folder(hopstage_tests)
  set_source_files_properties(support/fixtures.cpp PROPERTIES
                              COMPILE_DEFINITIONS HOPSTAGE_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
  # Tests spend longer compiling than running.
  target_compile_options(hopstage_tests PRIVATE -O0)

  add_executable(hopstage_bench bench/in_process.cpp)
  target_link_libraries(hopstage_bench PRIVATE hopstage_stages simdjson::simdjson)
  set_target_properties(hopstage_tests hopstage_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

if(HOPSTAGE_FUZZ)
  file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*_fuzz.cpp)
  foreach(source ${fuzzers})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE hopstage_stages)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()
