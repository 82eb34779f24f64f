// A 2 x 1 x 1 block with two holes.
SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, 2, 1, 1};
Cylinder(2) = {0.6, 0.5, 0, 0, 0, 1, 0.2};
Cylinder(3) = {1.4, 0, 0.5, 0, 1, 0, 0.2};
BooleanDifference{Volume{1}; Delete;}{Volume{2, 3}; Delete;}
