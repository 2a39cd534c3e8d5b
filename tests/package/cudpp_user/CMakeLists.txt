# A user's project in C, which finds an installed libcudpp as a CMake package and through pkg-config.
cmake_minimum_required(VERSION 3.25)
project(cudpp_user LANGUAGES C)

find_package(pprim REQUIRED)
add_executable(by_package main.c)
target_link_libraries(by_package PRIVATE pprim::cudpp)

find_package(PkgConfig REQUIRED)
pkg_check_modules(cudpp REQUIRED IMPORTED_TARGET cudpp)
add_executable(by_pkg_config main.c)
target_link_libraries(by_pkg_config PRIVATE PkgConfig::cudpp)

enable_testing()
add_test(NAME by_package COMMAND by_package)
add_test(NAME by_pkg_config COMMAND by_pkg_config)
