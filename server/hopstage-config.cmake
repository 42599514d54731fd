# find_package(hopstage) gives three libraries, each of which brings those before it:
#   hopstage::schema   the program graph and its spellings
#   hopstage::stages   the stages and the pipeline
#   hopstage::server   the whole command, as run_command_line in server/command_line.hpp
include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(Boost 1.81 CONFIG COMPONENTS url)
find_dependency(nlohmann_json 3.11)
find_dependency(fmt)
find_dependency(spdlog)
find_dependency(CLI11)
find_dependency(ZLIB)
include(${CMAKE_CURRENT_LIST_DIR}/hopstage-targets.cmake)
