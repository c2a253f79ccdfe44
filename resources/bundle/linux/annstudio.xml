<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-annstudio-project">
    <comment>ANN Studio project</comment>
    <sub-class-of type="application/zip"/>
    <icon name="annstudio"/>
    <glob pattern="*.annproj"/>
  </mime-type>
  <mime-type type="application/x-annstudio-model">
    <comment>ANN Studio model</comment>
    <sub-class-of type="application/zip"/>
    <icon name="annstudio"/>
    <glob pattern="*.annmodel"/>
  </mime-type>
  <mime-type type="application/x-annstudio-lesson">
    <comment>ANN Studio lesson</comment>
    <sub-class-of type="application/zip"/>
    <icon name="annstudio"/>
    <glob pattern="*.annlesson"/>
  </mime-type>
</mime-info>
