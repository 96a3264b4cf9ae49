/* Command lines and data files, for programs that follow the CUDA samples. */
#pragma GCC system_header

/* A project's own copy wins, wherever it is on the path. */
#if __has_include_next(<helper_string.h>)
#include_next <helper_string.h>
#elif !defined(COMMON_HELPER_STRING_H_) && !defined(STRING_HELPER_H)
#define COMMON_HELPER_STRING_H_
#define STRING_HELPER_H

#include <fstream>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <string>
#include <strings.h>
#include <unistd.h>

#ifndef EXIT_WAIVED
#define EXIT_WAIVED 2
#endif

#define STRCASECMP strcasecmp
#define STRNCASECMP strncasecmp
#define STRCPY(to, size, from) strcpy(to, from)
#define FOPEN(file, path, mode) (file = fopen(path, mode))
#define FOPEN_FAIL(result) (result == NULL)
#define SSCANF sscanf
#define SPRINTF sprintf

/* The length of the run of delimiters that the text begins with; 0 if at most one character follows it. */
inline int stringRemoveDelimiter(char delimiter, const char *text)
{
    int count = 0;
    while (text[count] && text[count] == delimiter)
        count++;
    return text[count] && text[count + 1] ? count : 0;
}

/* Returns where the extension starts, or 0. */
inline int getFileExtension(char *path, char **extension)
{
    char *dot = strrchr(path, '.');
    *extension = dot && dot != path ? dot + 1 : NULL;
    return *extension ? (int)(*extension - path) : 0;
}

/* The value in the last word such as -name=value or --name=value; "" if it has none; null if no word has the
 * name. Case does not matter. Programs write the name with or without its "=", and -name5 is -name=5. */
inline const char *__heddle_argument(int count, const char *const *words, const char *name)
{
    size_t length = strcspn(name, "=");
    for (int i = count - 1; i > 0; i--) {
        const char *word = words[i] + strspn(words[i], "-");
        if (strncasecmp(word, name, length) == 0 && strchr("=0123456789", word[length]))
            return word + length + (word[length] == '=');
    }
    return NULL;
}

inline bool checkCmdLineFlag(int count, const char **words, const char *name)
{
    for (int i = 1; i < count; i++) {
        const char *word = words[i] + strspn(words[i], "-");
        if (strcspn(word, "=") == strlen(name) && strncasecmp(word, name, strlen(name)) == 0)
            return true;
    }
    return false;
}

/* Whatever its type, the value is read as an integer. */
template <class T>
inline bool getCmdLineArgumentValue(int count, const char **words, const char *name, T *value)
{
    const char *text = __heddle_argument(count, words, name);
    if (text && *text)
        *value = (T)atoi(text);
    return text != NULL;
}

inline int getCmdLineArgumentInt(int count, const char **words, const char *name)
{
    const char *text = __heddle_argument(count, words, name);
    return text ? atoi(text) : 0;
}

inline float getCmdLineArgumentFloat(int count, const char **words, const char *name)
{
    const char *text = __heddle_argument(count, words, name);
    return text ? (float)atof(text) : 0;
}

inline bool getCmdLineArgumentString(int count, const char **words, const char *name, char **value)
{
    *value = const_cast<char *>(__heddle_argument(count, words, name));
    return *value != NULL;
}

/* Looks in the current folder, the program's, and those above each, and in the data folders within them.
 * Returns a path from malloc, or null. */
inline char *sdkFindFilePath(const char *name, const char *program)
{
    std::string path = program ? program : "", home = path.substr(0, path.rfind('/') + 1);
    std::string own = path.substr(home.size()) + "/";
    const std::string starts[] = {"./", home.empty() ? "./" : home};
    const std::string parts[] = {"",     "data/", "common/",    "common/data/", "Common/data/",
                                 "src/", own,     own + "data/"};
    if (name[0] == '/')
        return access(name, R_OK) == 0 ? strdup(name) : NULL;
    for (std::string up; up.size() <= 4 * strlen("../"); up += "../")
        for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
            for (size_t j = 0; j < sizeof parts / sizeof *parts; j++)
                if (access((path = starts[i] + up + parts[j] + name).c_str(), R_OK) == 0)
                    return strdup(path.c_str());
    return NULL;
}

#endif
