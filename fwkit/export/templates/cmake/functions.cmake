# Written by fwkit. Do not edit.
#
# These run fwkit during the build, whenever a source or something that it includes has changed.
# Call them in the directory that made the target. Each puts STEM.h on the target's include path.

function(_fwkit_prepare target source)
    find_program(FWKIT_EXECUTABLE fwkit REQUIRED)
    get_filename_component(stem "${source}" NAME_WLE)
    string(REGEX REPLACE "\\.(comp|glsl|cl)$" "" stem "${stem}")  # as in blur.comp.spv
    get_filename_component(source "${source}" ABSOLUTE)
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.fwkit")
    file(MAKE_DIRECTORY "${folder}")
    target_compile_options(${target} PRIVATE "-iquote${folder}")
    set(fwkit_source "${source}" PARENT_SCOPE)
    set(fwkit_output "${folder}/${stem}" PARENT_SCOPE)
endfunction()

# fwkit_add_shader(app blur.comp [options of `fwkit compile`...])
function(fwkit_add_shader target source)
    _fwkit_prepare(${target} "${source}")
    get_target_property(core fwkit FWKIT_CORE)
    get_target_property(float_abi fwkit FWKIT_FLOAT_ABI)
    if(float_abi STREQUAL "portable")
        set(product "${fwkit_output}.c")
        set(abi_options)
    else()
        set(product "${fwkit_output}.o")
        set(abi_options --float-abi ${float_abi})
    endif()
    add_custom_command(
        OUTPUT "${product}" "${fwkit_output}.h"
        COMMAND "${FWKIT_EXECUTABLE}" compile "${fwkit_source}" --board ${core} ${abi_options}
                -o "${product}" -MF "${fwkit_output}.d" ${ARGN}
        DEPENDS "${fwkit_source}"
        DEPFILE "${fwkit_output}.d"
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
        VERBATIM)
    target_sources(${target} PRIVATE "${product}" "${fwkit_output}.h")
endfunction()

# fwkit_add_artwork(app logo.svg [options of `fwkit convert`...]), for fonts too.
function(fwkit_add_artwork target source)
    _fwkit_prepare(${target} "${source}")
    add_custom_command(
        OUTPUT "${fwkit_output}.c" "${fwkit_output}.h"
        COMMAND "${FWKIT_EXECUTABLE}" convert "${fwkit_source}"
                -o "${fwkit_output}.c" -MF "${fwkit_output}.d" ${ARGN}
        DEPENDS "${fwkit_source}"
        DEPFILE "${fwkit_output}.d"
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
        VERBATIM)
    target_sources(${target} PRIVATE "${fwkit_output}.c" "${fwkit_output}.h")
endfunction()
