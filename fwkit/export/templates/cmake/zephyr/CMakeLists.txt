# Written by fwkit. Do not edit.

# Zephyr keeps its flags in a target, where ../CMakeLists.txt cannot see them.
if(NOT CONFIG_CPU_CORTEX_M4)
    set(FWKIT_FLOAT_ABI portable)
elseif(CONFIG_FP_HARDABI)
    set(FWKIT_FLOAT_ABI hard)
elseif(CONFIG_FP_SOFTABI)
    set(FWKIT_FLOAT_ABI softfp)
else()
    set(FWKIT_FLOAT_ABI soft)
endif()

add_subdirectory(.. library)
target_link_libraries(fwkit PRIVATE zephyr_interface)
zephyr_include_directories(../include)
zephyr_compile_options("-iquote${CMAKE_CURRENT_LIST_DIR}/../assets")
zephyr_append_cmake_library(fwkit)
