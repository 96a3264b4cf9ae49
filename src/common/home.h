/* Where Heddle's own files are. An installation holds no absolute path, so it works wherever it is moved. */
#ifndef HEDDLE_HOME_H
#define HEDDLE_HOME_H

/* Both return an absolute path for the caller to free, or NULL with errno set. Any thread may call them. */

/* The path of `name` within the installation's lib/heddle, or of that folder if `name` is empty. It is found
 * from the file that holds this code: libheddle, a program in lib/heddle, or bin/heddle. */
char *home_path(const char *name);

/* The path of the folder `name` within the cache, which it creates if need be. The cache is $HEDDLE_CACHE,
 * else $XDG_CACHE_HOME/heddle, else $HOME/.cache/heddle. Where the last two are unset or cannot be written,
 * as in many containers, it is a private folder under $TMPDIR or /tmp. */
char *home_cache_folder(const char *name);

#endif
