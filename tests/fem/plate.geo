// A plate with a hole, as an example of a user-supplied 2D geometry.
SetFactory("OpenCASCADE");
Rectangle(1) = {10, 0, 0, 30, 10};
Disk(2) = {20, 5, 0, 2};
BooleanDifference{Surface{1}; Delete;}{Surface{2}; Delete;}
Mesh.MeshSizeMax = 0.5;
