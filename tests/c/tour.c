#include <math.h>

#include "check.h"

static exempla_context *context;
static uint32_t order[36];

// The length of a tour, which must visit every city from city 0 on.
static double solve(exempla_cities cities) {
    double length;
    uint64_t visited = 0;
    OK(exempla_tour_solve(context, &cities, order, &length, &error));
    for (size_t at = 0; at < cities.count; at++) visited |= UINT64_C(1) << order[at];
    CHECK(order[0] == 0 && visited == (UINT64_C(1) << cities.count) - 1);
    return length;
}

static bool refuses(exempla_cities cities, const char *words) {
    double length;
    return exempla_tour_solve(context, &cities, order, &length, &error) > EXEMPLA_CANCELLED && strstr(error.message, words);
}

void test_tour(void) {
    double grid[36][2];
    int32_t distances[] = {0, 9, 1, 1, 9, 0, 1, 1, 1, 1, 0, 9, 1, 1, 9, 0};
    for (size_t city = 0; city < COUNT(grid); city++) {
        grid[city][0] = (double)(city * 11 % 36 / 6) * 0.01;
        grid[city][1] = (double)(city * 11 % 6) * 0.01;
    }
    context = open_context((exempla_options){0});
    CHECK(fabs(solve((exempla_cities){EXEMPLA_PLANE, 36, *grid, NULL}) - 0.36) < 1e-6);
    CHECK(report_of(context).stop == EXEMPLA_STOP_FINISHED);
    CHECK(solve((exempla_cities){EXEMPLA_PLANE, 1, *grid, NULL}) < 1e-9);
    CHECK(fabs(solve((exempla_cities){EXEMPLA_SPACE, 2, (double[]){0, 0, 0, 2, 3, 6}, NULL}) - 14) < 1e-6);
    CHECK(fabs(solve((exempla_cities){EXEMPLA_EARTH, 4, (double[]){0, 0, 0, 180, 0, 90, 0, -90}, NULL}) - 40030) < 1);
    CHECK(fabs(solve((exempla_cities){EXEMPLA_MATRIX, 4, NULL, distances}) - 4) < 1e-9 && order[2] == 1);

    OK(exempla_context_cancel(context));
    CHECK(solve((exempla_cities){EXEMPLA_PLANE, 36, *grid, NULL}) > 0.359);
    CHECK(report_of(context).stop == EXEMPLA_STOP_CANCELLED);

    distances[1] = 8;
    grid[2][0] = NAN;
    CHECK(refuses((exempla_cities){EXEMPLA_MATRIX, 4, NULL, distances}, "city 1 to city 2"));
    CHECK(refuses((exempla_cities){EXEMPLA_PLANE, 36, *grid, NULL}, "city 3"));
    CHECK(refuses((exempla_cities){EXEMPLA_EARTH, 1, (double[]){91, 0}, NULL}, "latitude"));
    CHECK(refuses((exempla_cities){EXEMPLA_PLANE, 0, *grid, NULL}, "0 cities"));
    CHECK(refuses((exempla_cities){EXEMPLA_PLANE, 4, NULL, distances}, "`coordinates` is null"));
    CHECK(refuses((exempla_cities){4, 4, *grid, NULL}, "no map 4"));
    OK(exempla_context_free(context));
}
