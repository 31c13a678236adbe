/*
 * Whose code a frame is. One table in roles.c decides, by language and object as well as by name.
 * Nothing else may judge a frame by what it is called.
 */
#pragma once

#include "model/waits.h"

enum role {
    ROLE_USER,
    ROLE_UNSURE,       /* named as the C library's are, in a program that may have that inside it */
    ROLE_STANDARD,     /* a standard library's, inlined or not */
    ROLE_SYSTEM,       /* the kernel's, a system library's, or the linker's */
    ROLE_RUNTIME,      /* an interpreter's binary, or a stub that a runtime generated */
    ROLE_INTERPRETED,  /* the JVM's interpreter, which stands for a method whose name is unknown */
    ROLE_THREAD_START, /* it only starts a thread, or stands for a start that was cut off */
    ROLE_WAIT          /* the last frame of a wait */
};

struct judged_object;
struct judged_frame;

/* Set the first field or two, and zero the rest. The locations may grow meanwhile. */
struct roles {
    const struct locations *locations;
    bool only_runtimes; /* much faster: a standard library's frame may then pass for the user's */
    VECTOR(struct judged_object) objects;
    VECTOR(struct judged_frame) frames;
    bool has_c_library; /* as an object of its own, so no program has its functions */
};

void roles_deinit(struct roles *roles);

/* That of its code where no name says otherwise. This is cheap: nothing is demangled. */
enum role role_of_object(struct roles *roles, object_id object);
/* `frame` is 0 for code without a name. */
enum role role_of_frame(struct roles *roles, object_id object, frame_id frame);
bool is_standard_file(const char *file);
/* Of a frame that stands for no code, such as a wait or "[cut]"; for any other, ROLE_USER. */
enum role role_of_mark(const char *name);

/* NO_WAIT unless it is the last frame of a wait. */
enum wait_kind wait_of_frame_called(const char *name);
/* What a system call's entry in the kernel, or a function of the C library, waits for. */
enum wait_kind wait_of_function(const char *name, bool is_in_kernel);
/*
 * Where a bare name such as "libc.so.6+0x1f2e", "[libc.so.6]" or "[unknown]" stands for code
 * without a name, adds a location that has none. Else it returns the one that it was given.
 */
location_id without_false_name(struct locations *locations, location_id id);
