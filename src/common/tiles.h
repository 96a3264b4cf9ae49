/* The memory in which a warp's matrix product is made on the CPU: rows of a float for each lane.
 *
 * The product is 4 tiles of 8 by 8, in 2 or 4 bands: those of the tall factor. Lane 4g + t holds
 *
 *     in row 2 * (flat tile * bands + band) + i    the sum at line g and place 2t + i of that tile
 *     in row TILE_TALL + band * steps + j          the tall factor's element at line g and depth (t, j)
 *     in row TILE_FLAT + flat tile * steps + j     the flat factor's element at place g and depth (t, j) */
#ifndef HEDDLE_TILES_H
#define HEDDLE_TILES_H

enum { TILE_SUMS = 8, TILE_FLAT = TILE_SUMS, TILE_TALL = TILE_FLAT + 8, TILE_ROWS = TILE_TALL + 16 };

#endif
