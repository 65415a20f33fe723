# Defines exempla::static, and exempla::shared if it was installed. The prefix may be moved.
include(CMakeFindDependencyMacro)
find_dependency(Threads)

function(_exempla_import name kind file)
    get_filename_component(prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
    # Only this architecture's folders count, and the most particular wins.
    set(library "library-NOTFOUND")
    math(EXPR bits "8 * ${CMAKE_SIZEOF_VOID_P}")
    foreach(folder lib "lib${bits}" "lib/${CMAKE_LIBRARY_ARCHITECTURE}")
        if(EXISTS "${prefix}/${folder}/${file}")
            set(library "${prefix}/${folder}/${file}")
        endif()
    endforeach()
    if(library AND NOT TARGET exempla::${name})
        add_library(exempla::${name} ${kind} IMPORTED)
        set_target_properties(exempla::${name} PROPERTIES
            IMPORTED_LOCATION "${library}"
            INTERFACE_INCLUDE_DIRECTORIES "${prefix}/include"
            INTERFACE_LINK_LIBRARIES "${ARGN}")
    endif()
endfunction()

_exempla_import(static STATIC libexempla.a Threads::Threads ${CMAKE_DL_LIBS} m
    "$<$<PLATFORM_ID:Linux>:-Wl,--gc-sections>")
_exempla_import(shared SHARED libexempla${CMAKE_SHARED_LIBRARY_SUFFIX})
