/* Where Heddle's own files are. An installation holds no absolute path, so it works wherever it is moved. */
#ifndef HEDDLE_HOME_H
#define HEDDLE_HOME_H

/* Each returns a path for the caller to free, or NULL with errno set. Any thread may call them. */

/* The path of `name` within the installation's lib/heddle, or of that folder if `name` is empty. It is found
 * from the file that holds this code: libheddle, a program in lib/heddle, or bin/heddle. */
char *home_path(const char *name);

/* The link `name` in lib/heddle/tools, with which a package ties Heddle to a program or a library that the
 * system would not find. If there is none, `name` itself. */
char *home_tool(const char *name);

/* The path of the folder `name` within the cache, which it creates if need be. The cache is $HEDDLE_CACHE,
 * else $XDG_CACHE_HOME/heddle, else $HOME/.cache/heddle. Where the last two are unset or unusable, as in many
 * containers, it is under $TMPDIR or /tmp. A folder that another user could change is refused, with EPERM. */
char *home_cache_folder(const char *name);

#endif
