<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.ytbeam</groupId>
    <artifactId>ytbeam-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../../pom.xml</relativePath>
  </parent>

  <artifactId>ytbeam-protocol</artifactId>
  <description>YSON, paths, schemas, keys, errors and RPC wire formats of YTsaurus.</description>

  <dependencies>
    <dependency>
      <groupId>io.github.ytbeam</groupId>
      <artifactId>ytbeam-messages</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.guava</groupId>
      <artifactId>guava</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
    </dependency>
  </dependencies>

  <profiles>
    <!--
      -Dyt.vectors=DIR checks hashes, YSON, rowsets and CRCs against data made by YTsaurus's own
      code. DIR is an absolute path, and holds farm-hash-vectors.tsv and the folder vectors.
    -->
    <profile>
      <id>vectors</id>
      <activation>
        <property>
          <name>yt.vectors</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <executions>
              <execution>
                <id>vectors</id>
                <goals>
                  <goal>test</goal>
                </goals>
                <configuration>
                  <test>*VectorsCheck</test>
                  <failIfNoSpecifiedTests>true</failIfNoSpecifiedTests>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
