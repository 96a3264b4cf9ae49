/* The report for programs: our own JSON, and SARIF 2.1.0. */
#include "check/report/report.h"
#include "report/names.h"
#include "report/output.h"

/* The stream may be a terminal, and Jansson escapes only the controls below a space. */
static bool write_document(json_t *document, FILE *stream)
{
    g_autofree char *text = json_dumps(document, JSON_INDENT(2));
    json_decref(document);
    for (const char *at = text; at && *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (c > ' ' && g_unichar_iscntrl(c))
            fprintf(stream, "\\u%04x", c);
        else
            fwrite(at, 1, g_utf8_next_char(at) - at, stream);
    }
    return text && fputc('\n', stream) != EOF && !ferror(stream);
}

static json_t *place_as_json(const struct place *place)
{
    g_autofree char *path = names_short_path(place->path);
    return json_pack("{s:o, s:i, s:i, s:o, s:s*, s:o*}", "file", json_of_text(path), "line", place->line,
                     "column", place->column, "function", json_of_text(place->function), "label",
                     place->label, "caller", place->caller ? place_as_json(place->caller) : NULL);
}

static json_t *finding_as_json(const struct finding *finding)
{
    json_t *places = json_array();
    for (unsigned i = 0; i < finding->places->len; i++)
        json_array_append_new(places, place_as_json(finding->places->pdata[i]));
    return json_pack("{s:s, s:O, s:i, s:s, s:s, s:s, s:I, s:o}", "kind", kind_spelling(finding->kind), "file",
                     json_object_get(json_array_get(places, 0), "file"), "line", finding_place(finding)->line,
                     "message", finding->message, "help", finding->help, "kernel", finding->kernel, "count",
                     (json_int_t)finding->count, "places", places);
}

bool report_write_json(const struct report *report, FILE *stream)
{
    json_t *findings = json_array(), *gaps = json_array();
    for (unsigned i = 0; i < report->findings->len; i++)
        json_array_append_new(findings, finding_as_json(report->findings->pdata[i]));
    for (unsigned i = 0; i < report->gaps->len; i++)
        json_array_append_new(gaps, json_of_text(report->gaps->pdata[i]));
    return write_document(json_pack("{s:o, s:I, s:o}", "findings", findings, "launches",
                                    (json_int_t)report->launches, "unchecked", gaps),
                          stream);
}

static json_t *place_as_sarif(const struct place *place, unsigned id)
{
    g_autofree char *path = names_short_path(place->path), *escaped = g_uri_escape_string(path, "/", false);
    g_autofree char *uri = g_strconcat(g_path_is_absolute(path) ? "file://" : "", escaped, NULL);
    json_t *region =
        place->line ? json_pack("{s:i, s:i}", "startLine", place->line, "startColumn", MAX(1, place->column))
                    : NULL;
    return json_pack("{s:i, s:{s:{s:s}, s:o*}, s:{s:s}}", "id", id, "physicalLocation", "artifactLocation",
                     "uri", uri, "region", region, "message", "text", place->label);
}

static json_t *finding_as_sarif(const struct finding *finding)
{
    json_t *related = json_array();
    for (unsigned i = 1; i < finding->places->len; i++)
        json_array_append_new(related, place_as_sarif(finding->places->pdata[i], i));
    g_autofree char *text = g_strconcat(finding->message, "; ", finding->help, NULL);
    return json_pack("{s:s, s:i, s:s, s:{s:s}, s:[o], s:o, s:I}", "ruleId", kind_spelling(finding->kind),
                     "ruleIndex", finding->kind, "level", "error", "message", "text", text, "locations",
                     place_as_sarif(finding_place(finding), 0), "relatedLocations", related,
                     "occurrenceCount", (json_int_t)finding->count);
}

bool report_write_sarif(const struct report *report, FILE *stream)
{
    json_t *rules = json_array(), *results = json_array(), *gaps = json_array();
    for (unsigned kind = 0; kind < FINDING_KINDS; kind++)
        json_array_append_new(rules, json_pack("{s:s, s:{s:s}}", "id", kind_spelling(kind),
                                               "shortDescription", "text", kind_summary(kind)));
    for (unsigned i = 0; i < report->findings->len; i++)
        json_array_append_new(results, finding_as_sarif(report->findings->pdata[i]));
    for (unsigned i = 0; i < report->gaps->len; i++)
        json_array_append_new(gaps, json_pack("{s:s, s:{s:o}}", "level", "error", "message", "text",
                                              json_of_text(report->gaps->pdata[i])));
    json_t *run =
        json_pack("{s:{s:{s:s, s:s, s:o}}, s:[{s:b, s:o}], s:o}", "tool", "driver", "name", "heddle check",
                  "version", HEDDLE_VERSION, "rules", rules, "invocations", "executionSuccessful",
                  report->gaps->len == 0, "toolExecutionNotifications", gaps, "results", results);
    return write_document(json_pack("{s:s, s:[o]}", "version", "2.1.0", "runs", run), stream);
}
