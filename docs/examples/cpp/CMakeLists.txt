cmake_minimum_required(VERSION 3.25)
project(my_hopstage LANGUAGES CXX)

find_package(hopstage REQUIRED)
add_executable(my-hopstage main.cpp)
target_link_libraries(my-hopstage PRIVATE hopstage::server)
