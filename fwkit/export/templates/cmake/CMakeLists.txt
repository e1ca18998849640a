# Written by fwkit. Do not edit. README.md says how to use it.
cmake_minimum_required(VERSION 3.20)
project(fwkit LANGUAGES C)

set(fwkit_sources@SOURCES@)
set(fwkit_shaders@SHADERS@)
@CPU_FLAGS@

# The shaders' objects must suit the project's float ABI, so look for it in its flags.
get_directory_property(fwkit_options COMPILE_OPTIONS)
set(fwkit_flags "${CMAKE_C_FLAGS};${fwkit_options}")
if(FWKIT_FLOAT_ABI)
    set(fwkit_float_abi "${FWKIT_FLOAT_ABI}")
elseif(fwkit_flags MATCHES "-m(cpu|arch)=" AND NOT fwkit_flags MATCHES "=(cortex-m4|armv7e-m)")
    set(fwkit_float_abi portable)  # another processor may not run a Cortex-M4's code
elseif(fwkit_flags MATCHES "-mfloat-abi=([a-z]+)")
    set(fwkit_float_abi "${CMAKE_MATCH_1}")
elseif(fwkit_flags MATCHES "-m(cpu|arch)=")
    set(fwkit_float_abi soft)  # the compiler's default
elseif(CMAKE_SYSTEM_NAME STREQUAL "Generic")
    set(fwkit_float_abi @FLOAT_ABI@)
else()
    set(fwkit_float_abi portable)
endif()

add_library(fwkit STATIC ${fwkit_sources})
add_library(fwkit::fwkit ALIAS fwkit)
set_target_properties(fwkit PROPERTIES
    C_STANDARD 99 C_EXTENSIONS OFF FWKIT_FLOAT_ABI "${fwkit_float_abi}" FWKIT_CORE @CORE@)
target_include_directories(fwkit PUBLIC include)
# -iquote, so that time.svg's header cannot stand in for <time.h>.
target_compile_options(fwkit PUBLIC "-iquote${CMAKE_CURRENT_SOURCE_DIR}/assets")
# A debug build of the app should still draw at full speed.
target_compile_options(fwkit PRIVATE -O2 -ffunction-sections -fdata-sections)

if(fwkit_float_abi STREQUAL "portable")
    list(TRANSFORM fwkit_shaders REPLACE ".+" "shaders/portable/\\0.c")
elseif(DEFINED fwkit_cpu_flags_${fwkit_float_abi})
    list(TRANSFORM fwkit_shaders REPLACE ".+" "shaders/${fwkit_float_abi}/\\0.o")
    target_compile_options(fwkit PRIVATE ${fwkit_cpu_flags_${fwkit_float_abi}})
else()
    message(FATAL_ERROR "fwkit: the exported board cannot have the float ABI '${fwkit_float_abi}'")
endif()
target_sources(fwkit PRIVATE ${fwkit_shaders})

include(functions.cmake)
