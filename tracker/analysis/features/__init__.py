"""From a file to its worms' features and series.

worms.py    a file becomes tracks that can be trusted, by the rules in cleaning/
table.py    a track becomes the 253 features of measures/, which rest on kinematics/
series.py   a track becomes values for each frame
batch.py    many files become one table, with the parts in batching/
"""
