<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>org.exempla</groupId>
  <artifactId>exempla</artifactId>
  <version>0.2.0</version>
  <name>Exempla</name>
  <description>Turns input/output examples into functions, fits formulas and finds round trips</description>

  <licenses>
    <license>
      <name>MIT</name>
    </license>
    <license>
      <name>Apache-2.0</name>
    </license>
  </licenses>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>17</maven.compiler.release>
    <!-- Debian's repository has 2.22.3 in its place. -->
    <surefire.version>2.22.2</surefire.version>
    <cargo.target>${project.basedir}/../../target</cargo.target>
    <!-- With CARGO_BUILD_TARGET set, the library lands in a folder of that name. -->
    <cargo.output>${cargo.target}/release</cargo.output>
    <!-- NativeLoader derives the same name from the running JVM. -->
    <exempla.platform>${exempla.os}-${os.arch}</exempla.platform>
    <exempla.os>${os.name}</exempla.os>
  </properties>

  <profiles>
    <profile>
      <id>macos</id>
      <activation>
        <os>
          <family>mac</family>
        </os>
      </activation>
      <properties>
        <exempla.os>Mac</exempla.os>
      </properties>
    </profile>
    <profile>
      <id>windows</id>
      <activation>
        <os>
          <family>windows</family>
        </os>
      </activation>
      <properties>
        <exempla.os>Windows</exempla.os>
      </properties>
    </profile>
  </profiles>

  <dependencies>
    <dependency>
      <groupId>junit</groupId>
      <artifactId>junit</artifactId>
      <version>4.13.2</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
        <filtering>true</filtering>
      </resource>
      <resource>
        <directory>../..</directory>
        <targetPath>META-INF</targetPath>
        <includes>
          <include>LICENSE-*</include>
        </includes>
      </resource>
      <resource>
        <directory>${cargo.output}</directory>
        <targetPath>org/exempla/${exempla.platform}</targetPath>
        <includes>
          <include>libexempla_jni.so</include>
          <include>libexempla_jni.dylib</include>
          <include>exempla_jni.dll</include>
        </includes>
      </resource>
    </resources>

    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.1.0</version>
        <executions>
          <execution>
            <id>cargo</id>
            <phase>generate-resources</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>cargo</executable>
              <arguments>
                <argument>build</argument>
                <argument>--locked</argument>
                <argument>--release</argument>
                <!-- With one package, Cargo would choose other features than for the project, and build tract again. -->
                <argument>--manifest-path=${project.basedir}/../../Cargo.toml</argument>
                <argument>--lib</argument>
                <argument>--target-dir=${cargo.target}</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.3.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.10.1</version>
        <configuration>
          <showWarnings>true</showWarnings>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>${surefire.version}</version>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.3.0</version>
        <configuration>
          <archive>
            <manifestEntries>
              <Automatic-Module-Name>org.exempla</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
